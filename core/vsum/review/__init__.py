"""A person's review of a summary: edits, undo, and the saved copy. Front ends only show it."""

from vsum.review.opening import open_review, resumed_summary
from vsum.review.review import Review
from vsum.review.store import has_saved_review

__all__ = ["Review", "has_saved_review", "open_review", "resumed_summary"]
