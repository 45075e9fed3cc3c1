"""A confirmed change's life, in the order in which to read it:

- `writing` begins a write, and holds what staff can do with one that waits for them.
- `states` is the state machine. Every change of status goes through it, and is then reported.
- `sending` gets a write into a connected shop exactly once.
- `finishing` records one that is done, and begins its refund, which `refunds` routes.
- `following` learns what has become of a refund that was sent.
- `settling` ends the tasks that staff have seen to in the shop itself.
"""
