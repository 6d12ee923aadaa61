"""An audit: a study that is designed for the user, from their model and their data."""

from jostle.auditing.audit_study import audit

__all__ = ["audit"]
