"""Mail on the wire: SMTP out, IMAP in, and MIME."""
