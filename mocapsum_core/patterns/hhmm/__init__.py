"""The two-level hierarchical HMM (Fine, Singer and Tishby 1998), as Samko, Marshall and Rosin (2010) use it.

Throughout, there are K patterns and S sub-states, and a sample has D dimensions.
"""
