"""Commands and the chat loop: the only code that prints."""
