"""Making a finished film of the picks."""
