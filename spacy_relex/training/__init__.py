"""From annotations in any format to a trained, scored pipeline, in one call."""

import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import srsly

from ..corpus.convert import drop_relations, summarise
from ..corpus.exports import join_exports
from ..corpus.record import count_labels
from ..corpus.report import Report, some
from ..evaluation import Predictions, make_metric, predict_both_ways
from ..inspection import inspect
from ..output.mistakes import mistakes_page
from ..output.page import write_page
from ..pipeline.components import finds_spans, symmetric_labels
from ..pipeline.descriptions import read_descriptions
from ..pipeline.loading import load_pipeline
from ..pipeline.starting_point import GENERAL
from ..presets import PRESETS
from ..util.errors import RelexError
from ..util.files import check_output_folder, reading, replace_folder
from ..util.streams import print_notice
from .data import read_annotations, require_learnable, split_off_dev, training_folder
from .going_on import Predecessor
from .lessons import unseen_texts
from .plan import Choice, Setup, choose_preset, choose_student
from .runs import Trainer
from .summary import TrainingResult, describe_model, measure_speed


def train(
    corpus: Path | Sequence[Path],
    output: Path,
    *,
    dev: Path | None = None,
    describe: Path | None = None,
    texts: Path | None = None,
    teacher: str | None = None,
    base: str | None = None,
    given_spans: bool = False,
    start_from: str | None = None,
    preset: str | None = None,
    model: str | None = None,
    lang: str | None = None,
    folds: int | None = None,
    refit: bool = False,
    drop_labels: Collection[str] = (),
    max_steps: int | None = None,
    seed: int = 0,
    gpu_id: int = -1,
    overwrite: bool = False,
) -> TrainingResult:
    """Convert, check and split a corpus, choose a model, train it, and score it.

    This is `spacy-relex train`. The config, the corpora and the page of mistakes go to a second
    folder, `OUTPUT.training`, so that the pipeline can be shared without your texts.

    Args:
        corpus: Annotations in any format that `convert` reads. Of several exports, a later one
            corrects an earlier one.
        output: The pipeline's folder.
        dev: A dev set. By default, a share of the corpus is set aside.
        describe: A YAML file with a `Description` for some or all labels.
        texts: Unannotated texts. A teacher labels them, and a fast student is saved.
        teacher: A preset to train as the teacher, or a trained pipeline. By default it is chosen.
            Without `texts`, it teaches on the annotated texts and on altered copies of them.
        base: Keep this pipeline and its recogniser, and add the extractor to it.
        given_spans: Train no recogniser: the pipeline takes its spans as given.
        start_from: A pipeline to train further, which gains the corpus's new labels and entity
            types. Or "general", to start a new model from the ready-made one's weights.
        preset: The model to save. By default it is chosen.
        model: Another pretrained model for the preset, on the Hugging Face hub or in a folder.
        lang: The texts' language. By default the base's, or else English.
        folds: Score by cross-validation, and then train on the whole corpus.
        refit: Once the dev set has chosen and scored, train again with it, as papers often do.
        drop_labels: Leave out the relations with these labels.
        max_steps: The number of steps for each model. By default it follows from the corpus.
        seed: The random seed.
        gpu_id: The GPU's number, or -1 for the CPU.
        overwrite: Replace an earlier pipeline, once the new one is trained.

    Example:
        >>> result = train(Path("sample.jsonl"), Path("model"), preset="fast", max_steps=8)
        >>> "relation_extractor" in spacy.load("model").pipe_names
        True
    """
    if base and given_spans:
        raise RelexError("Give either --base or --given-spans.")
    is_taught = bool(texts or teacher)
    if start_from == GENERAL and preset not in (None, "compact"):
        raise RelexError("--from decides the model. Leave out --preset.")
    goes_on_from = None if start_from == GENERAL else start_from
    if goes_on_from and (base or preset or is_taught or folds):
        raise RelexError(
            "--from PIPELINE keeps that pipeline's components and its dev set. It goes without "
            "--base, --preset, --texts, --teacher and --folds."
        )
    if model and (start_from or is_taught):
        raise RelexError(
            "--model goes without --from, --texts and --teacher, which choose their own."
        )
    if folds is not None and (folds < 2 or dev or is_taught):
        raise RelexError(
            "--folds takes a number from 2 up, and goes without --dev, --texts and --teacher."
        )
    if folds and refit:
        raise RelexError("--folds trains on all texts in any case. Leave out --refit.")
    if output.name in ("", ".."):
        raise RelexError(f"{output}: give the name of a new folder for the pipeline.")
    folder, paths = training_folder(output), [corpus] if isinstance(corpus, Path) else list(corpus)
    if goes_on_from and Path(goes_on_from).resolve() == output.resolve():
        raise RelexError(f"{output} is the pipeline to start from. Give the new one another name.")
    for path, hallmark in ((output, "meta.json"), (folder, "train.jsonl")):
        check_output_folder(path, hallmark, [*paths, dev, describe, texts], overwrite)
    predecessor = Predecessor.load(goes_on_from) if goes_on_from else None
    setup = Setup(
        lang=_choose_language(lang, base, predecessor),
        base=base,
        given_spans=given_spans,
        descriptions=read_descriptions(describe) if describe else {},
        from_general=start_from == GENERAL,
        predecessor=predecessor,
        model=model,
        seed=seed,
        max_steps=max_steps,
    )
    if setup.from_general and setup.lang != "en":
        raise RelexError(f"--from general needs English texts, not {setup.lang!r}. Leave it out.")
    if predecessor and given_spans and finds_spans(predecessor.nlp):
        raise RelexError(f"{start_from} has a recogniser, and keeps it. Leave out --given-spans.")
    blank, report = load_pipeline(f"blank:{setup.lang}"), Report()
    source = ", ".join(map(str, paths))
    exports = [read_annotations(path, blank, report) for path in paths]
    records = predecessor.join(exports, report) if predecessor else join_exports(exports, report)
    drop_relations(records, drop_labels, report)
    require_learnable(records, source, setup.descriptions)
    if dev:
        train_set, dev_set = records, read_annotations(dev, blank, report)
        # A dev set needn't have the dropped labels, so there a missing one is no mistake.
        drop_relations(dev_set, count_labels(dev_set).keys() & set(drop_labels), report)
        if predecessor:
            train_set, dev_set = predecessor.fit_to_dev(records, dev_set)
    elif predecessor:
        train_set, dev_set = predecessor.split(records)
    else:
        train_set, dev_set = (records, []) if folds else split_off_dev(records, source)
    print_notice("\n".join([f"{source}: {summarise(records)}", *report.lines()]))
    inspection = inspect(train_set if dev else records, blank, dev_set if dev else ())
    for problem, advice, places in inspection.findings:
        print_notice(f"{problem} {advice}" + (f" ({some(places)})" if places else ""))

    if inspection.is_between_entities and (is_taught or setup.from_general):
        raise RelexError(
            f"{source} lists facts between entities, which the preset document learns. That takes "
            "no --texts, --teacher or --from general."
        )
    setup = replace(setup, symmetric=inspection.symmetric)
    best = choose_preset(inspection, setup.lang)
    choice = choose_student(inspection, setup) if is_taught else best
    if preset:
        choice = Choice(preset, "you chose it")
    if setup.from_general:
        choice = Choice("compact", f"it starts from {GENERAL}")
    if predecessor:
        choice = Choice(predecessor.architecture, f"it goes on from {start_from}")
    # A teacher that is trained already may have a recogniser, even if its student gets none.
    needs_spans = given_spans and (teacher is None or teacher in PRESETS)
    unseen = unseen_texts(texts, [*train_set, *dev_set], needs_spans) if texts else []
    trainer = Trainer(setup, folder, gpu_id)
    with _working_folder(trainer, output):
        if not predecessor:
            trainer.require_models(choice.preset, train_set, is_student=is_taught)
        title = f"Training {choice.preset}"
        if folds:
            held_out, thresholds = trainer.cross_validate(choice.preset, records, folds, source)
            nlp = trainer.fit(choice.preset, records, (), title=title)
            trainer.set_thresholds(nlp, thresholds)
            predictions = Predictions(on_gold_spans=held_out, end_to_end=None)
            scored_on = f"Cross-validated in {folds} folds. The saved model has seen all texts."
        else:
            if is_taught:
                train_set, taught_by = trainer.teach(
                    teacher or best.preset, unseen, train_set, dev_set
                )
                choice = choice._replace(reason=f"{choice.reason}; {taught_by}")
            nlp = trainer.fit(choice.preset, train_set, dev_set, title=title, is_student=is_taught)
            predictions = predict_both_ways(nlp, folder / "dev.jsonl")
            scored_on = (
                f"On {len(dev_set)} dev texts, which also chose the checkpoint and the thresholds, "
                "so this flatters. --folds 5 gives a fair score."
            )
            if refit:
                nlp = trainer.refit(nlp, choice.preset, train_set, dev_set, is_student=is_taught)
                scored_on += " The saved model was then trained anew, with those texts too."
        scores = make_metric(nlp, "micro", ())(predictions)
        srsly.write_json(folder / "scores.json", scores)
        examples = predictions.end_to_end or predictions.on_gold_spans or []
        page = mistakes_page(examples, symmetric_labels(nlp))
        write_page(folder / "mistakes.html", f"Mistakes of {output.name}", page)
        return TrainingResult(
            output=output,
            model=describe_model(choice.preset, nlp),
            reason=choice.reason,
            scores=scores,
            scored_on=scored_on,
            words_per_second=measure_speed(nlp, examples),
            mistakes=folder / "mistakes.html",
            is_slow=choice.preset.lower() == "entailment",
            takes_raw_text=finds_spans(nlp),
        )


def _choose_language(lang: str | None, base: str | None, predecessor: Predecessor | None) -> str:
    if predecessor and lang not in (None, predecessor.nlp.lang):
        raise RelexError(
            f"{predecessor.name} is for the language {predecessor.nlp.lang!r}, not {lang!r}."
        )
    if predecessor:
        return str(predecessor.nlp.lang)
    return lang or (load_pipeline(base).lang if base else None) or "en"


@contextmanager
def _working_folder(trainer: Trainer, output: Path) -> Iterator[None]:
    """Make the folder, and at the end move the checkpoint to `output`, even after Ctrl-C."""
    with reading(trainer.folder):
        shutil.rmtree(trainer.folder, ignore_errors=True)
        trainer.folder.mkdir(parents=True)
    try:
        yield
    except KeyboardInterrupt:
        if trainer.checkpoint.exists():
            # An unfinished model mustn't replace a finished one.
            kept = trainer.checkpoint if (output / "meta.json").exists() else output
            if kept is output:
                replace_folder(trainer.checkpoint, output)
            print_notice(f"Stopped. {kept} holds the best checkpoint so far.")
        raise
    else:
        replace_folder(trainer.checkpoint, output)
    finally:
        if not (trainer.checkpoint.exists() or output.exists()):
            shutil.rmtree(trainer.folder)
