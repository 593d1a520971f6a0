"""Takes steps in TRL's trainers by the recipes, and checks what their collators give the model."""

import math
import sys
from contextlib import redirect_stdout
from functools import partial

import torch
import trl
from transformers import AutoModelForCausalLM

from rows import check_loss, follow, longest_estimate, read, require, require_tool_use

STEPS = 2
# Each trainer's file, and the columns that it learns from.
TRAINERS = {
    "SFT": ("liked.jsonl", ["completion"]),
    "KTO": ("kto.jsonl", ["completion"]),
    "DPO": ("dpo.jsonl", ["chosen", "rejected"]),
}


def train(name):
    """The recipe's variables. Only the device and the number of steps are not its own."""
    config = getattr(trl, f"{name}Config")
    setattr(trl, config.__name__, partial(config, use_cpu=True, bf16=False, max_steps=STEPS, save_strategy="no"))
    with redirect_stdout(sys.stderr):
        return follow("Loading", f"{name}Trainer")


def check(name, path, columns):
    recipe, rows = train(name), read(path)
    trainer = recipe["trainer"]
    loss = trainer.state.log_history[-1]["train_loss"]
    untrained = AutoModelForCausalLM.from_pretrained(recipe["MODEL"]).lm_head.weight
    require(trainer.state.global_step == STEPS and math.isfinite(loss), f"{name} ended with a loss of {loss}")
    require(not torch.equal(trainer.model.lm_head.weight, untrained), f"{name} changed no weight")
    require(len(trainer.train_dataset) == len(rows), f"{name} kept {len(trainer.train_dataset)} of {len(rows)} rows")

    examples, longest = [], 0
    for number, row in enumerate(trainer.train_dataset, 1):
        batch = trainer.data_collator([row])
        masks = batch["labels"] != -100 if name == "SFT" else batch["completion_mask"]
        for column, ids, mask, real in zip(columns, batch["input_ids"], masks, batch["attention_mask"], strict=True):
            [step], length = row[column], int(real.sum())
            where = f"{name}, row {number}, {column}"
            check_loss(trainer.processing_class, ids[:length].tolist(), mask.tolist(), row["prompt"], step, where)
            examples.append((row["prompt"], step))
            longest = max(longest, length)
    require_tool_use(examples, path)
    require(longest <= longest_estimate(path), f"{path} has a row of {longest} tokens, above its estimate")
    print(
        f"{name}Trainer of TRL {trl.__version__}: {STEPS} steps, loss {loss:.3f}, {len(rows)} rows whole,",
        f"the longest of {longest} tokens (estimated {longest_estimate(path)})",
    )


for name, (path, columns) in TRAINERS.items():
    check(name, path, columns)
