"""Whether an action runs, asks or is refused; redaction; the audit log."""
