"""Has LLaMA-Factory load the sft rows, as exported and by the recipe, and checks their labels."""

import json
import sys
from contextlib import redirect_stdout
from itertools import pairwise
from pathlib import Path

import yaml

from rows import RECIPES, check_loss, follow, read, require, require_tool_use

with redirect_stdout(sys.stderr):
    from llamafactory import __version__
    from llamafactory.data import get_dataset, get_template_and_fix_tokenizer
    from llamafactory.hparams import get_train_args
    from llamafactory.model import load_tokenizer

RECIPE = RECIPES["LLaMA-Factory"]


def load(info):
    Path("dataset_info.json").write_text(json.dumps(info))
    with redirect_stdout(sys.stderr):
        model, data, training, *_ = get_train_args({**yaml.safe_load(RECIPE["yaml"]), "use_cpu": True})
        tokenizer = load_tokenizer(model)["tokenizer"]
        template = get_template_and_fix_tokenizer(tokenizer, data)
        return tokenizer, get_dataset(template, model, data, training, "sft", tokenizer)["train_dataset"]


def may_be_skipped(messages):
    return ("tool", "user") in pairwise(message["role"] for message in messages)


follow("LLaMA-Factory")
info = json.loads(RECIPE["json"])
rows = [row["messages"] for row in read("sft.jsonl")]
steps = [row[:end] for row in rows for end, message in enumerate(row, 1) if message.get("weight")]

_, loaded = load({"ratings": {**info["ratings"], "file_name": "sft.jsonl"}})
expected = [row for row in rows if not may_be_skipped(row)]
require(len(expected) < len(rows), "sft.jsonl has no steered turn")
require(len(loaded) == len(expected), f"{len(loaded)} rows of sft.jsonl were loaded, not {len(expected)}")
print(f"LLaMA-Factory {__version__}: {len(loaded)} of {len(rows)} rows as exported")

tokenizer, loaded = load(info)
examples = [(step[:-1], step[-1]) for step in steps if not may_be_skipped(step)]
require(len(loaded) == len(examples), f"{len(loaded)} steps were loaded, not {len(examples)}")
require_tool_use(examples, "steps.jsonl")
for number, (row, (prompt, step)) in enumerate(zip(loaded, examples), 1):
    under_loss = [label != -100 for label in row["labels"]]
    check_loss(tokenizer, row["input_ids"], under_loss, prompt, step, f"LLaMA-Factory, step {number}")
print(f"  and {len(loaded)} of {len(steps)} steps by the recipe; in the rest a user speaks after a tool")
