"""SVLTA as tasks of lmms-eval, which is never imported here."""
