"""Read-only access to mailboxes: the MailSource interface and the file formats."""
