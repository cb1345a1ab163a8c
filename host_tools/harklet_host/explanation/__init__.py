"""Why a recording was, or was not, understood: in words, and as a picture."""
