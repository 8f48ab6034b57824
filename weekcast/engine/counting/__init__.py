"""One `Counter` per partition turns records into partial counts. It knows nothing of the board.

`counter` drives these steps: `intake` makes events of records; `text_reading` reduces posts and articles to their
`contributions`; `routing` names each one's home partition, and `forwarding` gets it there; and `counter_state` adds it
up, in `text_counts` (with `seen_ids`), `series_counts` (with `single_hits`) or `officials`. `rehoming` and `mending`
change stored counts from outside, for a move or a repair.
"""
