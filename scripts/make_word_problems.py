"""Make sample_runs/word-problems.csv anew: small word problems, and a small model's solutions.

Each problem is a sentence with two numbers filled in, so its answer is true by construction.
Needs the `reader` extra, and some ten minutes on one core.
"""

from __future__ import annotations

import csv
import operator
import random
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from aaf_desktop.files.places import SAMPLES

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROBLEMS, SAMPLES_EACH = 60, 12
TEMPERATURE, MOST_TOKENS = 0.8, 64
SEED = 0
NAMES = ("Ada", "Ben", "Chloe", "Dev", "Emma", "Farid", "Grace", "Hugo")
THINGS = ("apples", "pencils", "marbles", "stamps", "shells", "books")
KINDS: dict[str, tuple[str, Callable[[int, int], int]]] = {
    "adding": ("{name} has {a} {things} and finds {b} more.", operator.add),
    "subtracting": ("{name} has {a} {things} and gives away {b}.", operator.sub),
    "multiplying": ("{name} has {b} boxes with {a} {things} in each.", operator.mul),
}
WORKED_EXAMPLE = (
    {"role": "user", "content": "Ida has 20 coins and spends 5. How many coins does Ida have?"},
    {"role": "assistant", "content": "Ida has 20 - 5 = 15 coins. The answer is 15."},
    {"role": "user", "content": "Jo has 2 bags with 30 nuts in each. How many nuts does Jo have?"},
    {"role": "assistant", "content": "Jo has 2 * 30 = 60 nuts. The answer is 60."},
    {"role": "user", "content": "Kai has 21 cards and wins 4. How many cards does Kai have?"},
    {"role": "assistant", "content": "Kai has 21 + 4 = 25 cards. The answer is 25."},
)


class Problem(NamedTuple):
    kind: str
    question: str
    answer: int


class Solution(NamedTuple):
    value: str
    mean_logprob: str
    tokens: int
    cut_off: int


def problems() -> Iterator[Problem]:
    draw = random.Random(SEED)
    for number in range(PROBLEMS):
        kind = list(KINDS)[number % len(KINDS)]
        sentence, solve = KINDS[kind]
        name, things = draw.choice(NAMES), draw.choice(THINGS)
        a, b = draw.randint(10, 19), draw.randint(2, 9)
        story = sentence.format(name=name, things=things, a=a, b=b)
        yield Problem(kind, f"{story} How many {things} does {name} have?", solve(a, b))


class Solver:
    def __init__(self) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(MODEL)
        self._model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def solutions(self, question: str) -> Iterator[Solution]:
        chat = [*WORKED_EXAMPLE, {"role": "user", "content": question}]
        prompt = self._tokenizer.apply_chat_template(
            chat, add_generation_prompt=True, return_tensors="pt", return_dict=True
        )["input_ids"]
        # The samples share their prompt, so it is read once.
        cache = self._model(prompt[:, :-1], logits_to_keep=1).past_key_values
        cache.batch_repeat_interleave(SAMPLES_EACH)
        prompts = prompt.repeat(SAMPLES_EACH, 1)
        drawn = self._model.generate(
            prompts,
            attention_mask=torch.ones_like(prompts),
            past_key_values=cache,
            do_sample=True,
            temperature=TEMPERATURE,
            top_k=0,
            max_new_tokens=MOST_TOKENS,
            return_dict_in_generate=True,
            output_logits=True,
        )
        logprobs = self._model.compute_transition_scores(
            drawn.sequences, drawn.logits, normalize_logits=True
        )
        end = self._tokenizer.eos_token_id
        for tokens, scores in zip(
            drawn.sequences[:, prompt.shape[1] :].tolist(), logprobs, strict=True
        ):
            count = tokens.index(end) + 1 if end in tokens else len(tokens)
            yield Solution(
                value=self._tokenizer.decode(tokens[:count], skip_special_tokens=True).strip(),
                mean_logprob=f"{scores[:count].mean():.3f}",
                tokens=count,
                cut_off=int(end not in tokens),
            )


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(SEED)
    solver = Solver()
    rows: list[list[object]] = [
        ["text_id", "text", "kind", "reference", "layer", "scale", *Solution._fields]
    ]
    for number, problem in enumerate(problems(), start=1):
        about = [f"p{number:02}", problem.question, problem.kind, problem.answer]
        rows += [[*about, "solution", "sample", *x] for x in solver.solutions(problem.question)]
        print(*rows[-1], file=sys.stderr)
    with (SAMPLES / "word-problems.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
