"""Everything that writes to queues, tickets and lobbies.

A player's actions take a `Player`: the caller has checked that whoever is asking may see the queue and act for them.
"""
