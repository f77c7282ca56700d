def anchor(draft: object) -> None:
    """Edits no longer need anchors."""


anchor_old_edits = anchor
