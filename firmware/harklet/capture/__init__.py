"""One module for each way to read a microphone. A board imports only its own.

A capture gives blocks of 30 ms. It counts time in samples at 16 kHz, whatever its `rate`.

    waiting()  the samples that have come and are not read. Above `room`, some may be lost
    read()     the address of the oldest block, once `waiting` has shown that there is one
    drop()     passes over what waits, and returns the samples
    close()
    fault      what to tell the user if its samples do not change
"""
