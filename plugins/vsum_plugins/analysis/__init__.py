"""Stages that describe, label and segment footage."""
