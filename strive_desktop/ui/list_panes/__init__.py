"""The middle panes: message lists and answers."""
