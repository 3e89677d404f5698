"""Text analysis of a message body: zones, sentences and due dates."""
