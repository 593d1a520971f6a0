"""Loads exports with Hugging Face datasets and renders every row with TRL. Run by check-datasets.mjs."""

import json
import sys
import tempfile
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from datasets import Features, Json, List, Value, disable_progress_bars, load_dataset
from transformers import AutoTokenizer
from trl.data_utils import apply_chat_template, is_conversational

# Any tokenizer will do: nothing is tokenized, and its template is replaced by each of these from TRL.
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEMPLATES = ["qwen3", "deepseekv4_1_flash"]
# These refuse a tool call whose arguments are JSON text.
OBJECT_TEMPLATES = ["qwen3_6", "glm4moe"]
# The loader infers the columns from this much of a file.
FIRST_BLOCK_BYTES = 10 << 20
# For each column of messages, where TRL puts its text.
RENDERED = {"messages": "text", **{name: name for name in ["prompt", "completion", "chosen", "rejected"]}}


def require(condition, problem):
    if not condition:
        sys.exit(f"FAILED: {problem}")


def load(path, written):
    """Loads as docs/datasets.md says to, and checks that the loader changed nothing."""
    features = None
    if path.stat().st_size > FIRST_BLOCK_BYTES:
        columns = {name for row in written for name in row}
        features = Features({name: Value("bool") if name == "label" else List(Json()) for name in columns})
    with tempfile.TemporaryDirectory() as cache:
        rows = list(load_dataset("json", data_files=str(path), split="train", features=features, cache_dir=cache))
    present = [{name: value for name, value in row.items() if value is not None} for row in rows]
    require(written and present == written, f"{path.name} is empty, or was not loaded as written")
    return present


def calls(messages):
    return [call["function"] for message in messages for call in message.get("tool_calls", [])]


def pieces(messages):
    """What a rendering must hold, in order. Templates drop the reasoning of earlier turns."""
    for message in messages:
        yield message["content"].strip()
        for call in calls([message]):
            arguments = call["arguments"]
            arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
            yield call["name"]
            yield from (value for value in arguments.values() if isinstance(value, str))


def check_rendering(row, tokenizer, where):
    require(is_conversational(row), f"{where} is not conversational")
    rendered = apply_chat_template(row, tokenizer, tools=row.get("tools"))
    for column in RENDERED.keys() & row.keys():
        text, place = rendered[RENDERED[column]], 0
        for piece in pieces(row[column]):
            place = text.find(piece, place)
            require(place >= 0, f"{where}: {column} lacks {piece[:60]!r}")
            place += len(piece)
        if column != "prompt":
            require(row[column][-1].get("reasoning_content", "") in text, f"{where}: {column} lacks its reasoning")
    opening = rendered.get("prompt") or rendered["text"]
    for tool in row.get("tools", []):
        require(json.dumps(tool["function"]["name"]) in opening, f"{where} lacks the definition of a tool")


def check_file(path, tokenizer):
    with path.open(encoding="utf-8") as lines:
        rows = load(path, [json.loads(line) for line in lines])
    made = [call for row in rows for column in RENDERED for call in calls(row.get(column, []))]
    require(made, f"{path.name} has no tool call")
    templates = TEMPLATES + (OBJECT_TEMPLATES if isinstance(made[0]["arguments"], dict) else [])
    for template in templates:
        tokenizer.chat_template = (files("trl") / "chat_templates" / f"{template}.jinja").read_text("utf-8")
        for number, row in enumerate(rows, 1):
            check_rendering(row, tokenizer, f"{path.name}, row {number}, with {template}")
    print(f"{path.name}: {len(rows)} rows loaded, and rendered with {', '.join(templates)}")


def main():
    disable_progress_bars()
    print(", ".join(f"{name} {version(name)}" for name in ["datasets", "pyarrow", "transformers", "trl"]))
    tokenizer = AutoTokenizer.from_pretrained(TOKENIZER)
    for name in sys.argv[1:]:
        check_file(Path(name), tokenizer)


if __name__ == "__main__":
    main()
