"""One module for each way to read a microphone. A board imports only its own."""
