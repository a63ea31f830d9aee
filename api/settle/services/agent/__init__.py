"""The agent that reads mail: a router, a model with read-only tools, and the rules that stand in for both."""
