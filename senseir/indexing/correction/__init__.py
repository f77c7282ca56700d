"""Keeping an index in step with the edits that users make to senses."""
