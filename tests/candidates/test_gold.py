import numpy as np

from spacy_relex.candidates.gold import GoldAnnotation, make_training_batch
from tests.helpers import examples, record, train

NAME = "relation_extractor"


def test_one_fact_in_either_word_order_is_one_class_of_one_bag(trained):
    records = [
        record("[Bob|PERSON] joined [Acme|ORG].", ("works_for", 0, 1)),
        record("[Acme|ORG] hired [Bob|PERSON].", ("works_for", 1, 0)),
        record("[Cy|PERSON] sued [Acme|ORG]."),
    ]
    annotations = [GoldAnnotation(each, None) for each in examples(trained, records)]
    batch = make_training_batch(annotations, trained.get_pipe(NAME).builder, bags="mean")
    assert batch.bags.ids.tolist() == [0, 0, 1]
    assert batch.classes[0].tolist() != batch.classes[1].tolist()
    first, second, _ = np.take_along_axis(batch.classes, batch.bags.columns, axis=1).tolist()
    assert first == second != [False] * len(first)


def test_each_way_to_pool_a_bag_gives_another_loss():
    records = [
        record(f"[Bob|PERSON] {verb} [Acme|ORG].", ("works_for", 0, 1), complete=False)
        for verb in ("joined", "met")
    ]
    losses = set()
    for strategy in (None, "at_least_one", "attention", "mean"):
        nlp = train(steps=0, bags=strategy)
        losses.add(nlp.update(examples(nlp, records))[NAME])
    assert len(losses) == 4
