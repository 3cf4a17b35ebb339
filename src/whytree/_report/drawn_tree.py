"""The report's tree, for the screen and for paper, with the detail of each node."""

from typing import Any

from whytree._pages.node_detail import NodeDetails
from whytree._pages.tree_data import TreeData
from whytree._pictures.cards import Card, CardMaker
from whytree._pictures.poster import heading_of
from whytree._report.review import Review
from whytree._runtime.progress import report_progress

# These keep the file small, and quick to make and to print, however large the tree is.
MOST_RULES, _MOST_SPLITS, _MOST_LEVELS, _MOST_SHEETS = 500, 1100, 60, 10
_MOST_SEARCHES, _FEWEST_WORKINGS = 40_000, 60  # a search is of one column at one node
_MOST_VALUES, _TREE_WIDTH = 12, 1400


def drawn_tree(review: Review, linked: list[int]) -> dict[str, Any]:
    """`linked` are the nodes that the report names, the most important first."""
    tree, say = review.model.tree, review.say
    maker = CardMaker(review.wording, review.colouring, _MOST_VALUES)
    cards = _cards(maker, linked)
    drawn, rules = TreeData(cards), {card.node: card.rule for card in cards}
    sheets, n_printed = drawn.for_paper(_MOST_SHEETS)
    titles = [
        say("Part {n}: {rule}", n=number, rule=rules[sheet["top"]]) if len(sheets) > 1 else ""
        for number, sheet in enumerate(sheets, 1)
    ]
    maker_of_details = NodeDetails(maker, review.train)
    details = _details(maker_of_details, cards)
    for node in {*linked} - rules.keys():
        above = next(each for each in reversed(tree.path_to(node)) if each in rules)
        details[node] = maker_of_details.facts(node) | {"under": above}
        details[node]["notes"].append(
            say("It is not drawn. It lies below node {node}, which is marked.", node=above)
        )
    data = {
        "tree": drawn.for_screen(_TREE_WIDTH),
        "details": details,
        "legend": review.colouring.legend(say),
        "sheets": sheets,
    }
    return {
        "data": data,
        "tree_notes": heading_of(maker, cards).notes,
        "estimates": _about_estimates(review),
        "sheet_titles": titles,
        "n_unprinted_leaves": max(0, tree.n_leaves - n_printed),
    }


def _cards(maker: CardMaker, linked: list[int]) -> list[Card]:
    """The whole tree or, of a large one, the ways to the linked nodes."""
    tree, opened = maker.model.tree, {0}
    if tree.n_leaves <= MOST_RULES:
        return maker.cards(0, _MOST_LEVELS)
    for node in linked:
        if len(opened) < _MOST_SPLITS:
            opened.update(tree.path_to(node)[:-1][:_MOST_LEVELS])
    return maker.cards(0, 1, frozenset(opened))


def _details(details: NodeDetails, cards: list[Card]) -> dict[int, Any]:
    model, say = details.maker.model, details.maker.say
    tree = model.tree
    nodes = sorted((card.node for card in cards), key=lambda n: (tree.is_leaf[n], -tree.rows[n]))
    n_worked = min(len(nodes), max(_FEWEST_WORKINGS, _MOST_SEARCHES // len(model.schema)))
    n_worked = n_worked if tree.n_leaves <= MOST_RULES else min(n_worked, MOST_RULES)
    found = {}
    for done, node in enumerate(nodes[:n_worked]):
        found[node] = details.working(node)
        report_progress(done / n_worked)
    for node in nodes[n_worked:]:
        found[node] = details.facts(node)
        found[node]["notes"].append(
            say(
                "In so large a tree or table, candidate splits are given for the larger nodes only."
            )
        )
    return found


def _about_estimates(review: Review) -> str:
    say = review.say
    return {
        None: "",
        "shrinkage": say(
            "A leaf's estimate is what the tree predicts there. It is the figure of the leaf's own "
            "rows, moved towards that of the larger groups above it, since a few rows can mislead."
        ),
        "teacher": say(
            "This tree is distilled. A larger model of many trees, called the teacher, was first "
            "fitted to the training rows, and the splits were chosen to follow its predictions. A "
            "leaf's estimate is the teacher's average prediction there, and is what the tree "
            "predicts. It can differ from the figure of the leaf's own rows, which is noisier."
        ),
    }[review.model.learner.estimates_by]
