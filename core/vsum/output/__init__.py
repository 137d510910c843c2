"""Handing a summary to the plugin that writes it, safely."""
