"""Loads the exports, renders them with TRL's chat templates, and counts their real tokens."""

from importlib.resources import files
from itertools import pairwise

from transformers import AutoTokenizer

from rows import calls, follow, longest_estimate, missing, read, require

recipe = follow("Loading", "Chat templates")
tokenizer = AutoTokenizer.from_pretrained(recipe["MODEL"])


def any_row(_messages):
    return True


def has_no_call(messages):
    return not any(map(calls, messages))


def has_no_steer(messages):
    return ("tool", "user") not in pairwise(message["role"] for message in messages)


# Each template, the export that suits it, the rows that it can hold, and whether it keeps all their text.
TEMPLATES = [
    ("qwen3", "kto.jsonl", any_row, True),
    ("qwen3", "reasoning.jsonl", any_row, True),
    ("qwen3_6", "kto.jsonl", any_row, True),
    ("glm4moe", "kto.jsonl", any_row, True),
    ("deepseekv4_1_flash", "kto.jsonl", any_row, True),
    ("deepseekv3", "text-arguments.jsonl", any_row, False),
    ("gemma3", "kto.jsonl", has_no_call, True),
    ("mistral_nemo", "short-ids.jsonl", has_no_steer, False),
]


def render(row, template=None):
    messages, tools = row["prompt"] + row["completion"], row["tools"] or None
    return tokenizer.apply_chat_template(messages, tools=tools, chat_template=template, tokenize=False)


for path in ["long.jsonl", "reasoning.jsonl", "dpo.jsonl"]:
    require(list(recipe["load"](path)) == read(path) != [], f"{path} is empty, or was not loaded as written")

for name, path, can_hold, keeps_all in TEMPLATES:
    template = (files("trl") / "chat_templates" / f"{name}.jinja").read_text("utf-8")
    rows = read(path)
    held = [row for row in rows if can_hold(row["prompt"] + row["completion"])]
    require(held, f"{name} can hold no row of {path}")
    for row in held:
        text, [step] = render(row, template), row["completion"]
        lost = missing(text, [*row["prompt"], step]) if keeps_all else None
        require(lost is None, f"{name} lost {lost!r} from {path}")
        require(step.get("reasoning_content", "") in text, f"{name} lost a step's reasoning from {path}")
    print(f"{name} renders {len(held)} of {len(rows)} rows of {path}")

for sample in ["english", "chinese", "code"]:
    [row] = read(f"{sample}.jsonl")
    real, estimate = len(tokenizer.encode(render(row))), longest_estimate(f"{sample}.jsonl")
    require(real <= estimate <= 2 * real, f"{sample}: {real} tokens were estimated at {estimate}")
    print(f"{sample}: {real} tokens, estimated {estimate}")
