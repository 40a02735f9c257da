"""Stand-ins on loopback for the servers that svlta talks to, and real judges of what it sends."""
