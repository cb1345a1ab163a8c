"""The one scene maker: speech in rooms, noise and talk, as a microphone hears it."""
