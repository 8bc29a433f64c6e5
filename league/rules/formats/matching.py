from collections.abc import Mapping

import rustworkx

from league.rules.formats.field import Pairing


def match_cheaply(costs: Mapping[Pairing, tuple[int, ...]], size: int) -> list[Pairing]:
    """As many pairs of `range(size)` as can be made from those offered, at the least cost, each lower number first.

    A pair's costs are in falling order of importance: no total of later ones outweighs one unit of an earlier one.
    They are folded into a single weight, which rustworkx holds in 128 bits.
    """
    folded = [0] * len(costs)
    for column in zip(*costs.values(), strict=True):
        radix = max(column) * (size // 2) + 1
        folded = [total * radix + cost for total, cost in zip(folded, column, strict=True)]
    ceiling = max(folded, default=0) + 1
    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(range(size))
    graph.add_edges_from([(*pair, ceiling - total) for pair, total in zip(costs, folded, strict=True)])
    matching = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return sorted((min(pair), max(pair)) for pair in matching)
