"""The MDP solved by backward induction, for two or three alternatives with known noise."""
