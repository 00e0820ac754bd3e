"""A layer in which the cells of a table of entities inform each other."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..classifier import Dropout

#: A cell sends each kind of message in this many numbers.
MESSAGE_WIDTH = 32


class ReasoningLayer(nn.Module):
    """Many facts follow from others: a town in a county of Spain is in Spain.

    So the cell of a head and a tail hears of the paths between them through any third entity, of
    its rivals with the same head or the same tail, and of its reverse.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.messages = nn.Linear(width, 8 * MESSAGE_WIDTH)
        self.hidden = nn.Linear(width, width)
        self.heard = nn.Linear(5 * MESSAGE_WIDTH, width)
        self.output = nn.Linear(width, width)
        self.dropout = Dropout()

    def forward(self, cells: Tensor) -> Tensor:
        """(entities, entities, width) -> (entities, entities, width)"""
        states = self.norm(cells)
        sizes = [MESSAGE_WIDTH * each for each in (4, 1, 1, 2)]
        steps, to_row, to_column, to_reverse = self.messages(states).split(sizes, 2)
        is_pair = 1 - torch.eye(len(cells), device=cells.device)[:, :, None]
        first_steps, second_steps = (functional.glu(steps).relu() * is_pair).chunk(2, 2)
        heard = [
            torch.einsum("hkc,ktc->htc", first_steps, second_steps).log1p(),
            to_row.amax(1, keepdim=True).expand_as(to_row),
            to_column.amax(0, keepdim=True).expand_as(to_column),
            to_reverse.transpose(0, 1),
        ]
        hidden = functional.gelu(self.hidden(states) + self.heard(torch.cat(heard, 2)))
        return cells + self.output(self.dropout(hidden))
