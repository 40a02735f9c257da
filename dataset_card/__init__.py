"""What users get: a corpus under its card, its videos and pages, and the leaderboard."""
