"""What people can do: the vocabulary, its rules, and chains of actions."""
