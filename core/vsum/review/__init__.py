"""A person's review of a summary: edits, undo, and the saved copy. Front ends only show it."""

from vsum.review.kept import keep_wishes as keep_wishes
from vsum.review.opening import open_review as open_review
from vsum.review.opening import resumed_summary as resumed_summary
from vsum.review.review import Review as Review
from vsum.review.store import has_saved_review as has_saved_review
