"""What the checks share. Each runs in the folder of one host's exports."""

import json
import sys
from pathlib import Path

RECIPES = json.loads(Path("recipes.json").read_text("utf-8"))
# Every file that a tool read in the sessions says this, and nobody else does.
TOOL_OUTPUT = "TOOL-OUTPUT"


def require(condition, problem):
    if not condition:
        sys.exit(f"FAILED: {problem}")


def read(path):
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def longest_estimate(path):
    return read(f"{path}.report")[0]["tokens"]["max"]


def follow(*headings):
    """Runs the Python under these headings of docs/training.md, and gives its variables."""
    variables = {}
    for heading in headings:
        exec(RECIPES[heading]["python"], variables)
    return variables


def calls(message):
    return [call["function"] for call in message.get("tool_calls", [])]


def pieces(messages):
    """What any rendering of these messages must hold, in order."""
    for message in messages:
        yield message["content"].strip()
        for call in calls(message):
            arguments = call["arguments"]
            arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
            yield call["name"]
            yield from (value for value in arguments.values() if isinstance(value, str))


def missing(text, messages):
    """The first piece of the messages that is not in its place in `text`."""
    place = 0
    for piece in pieces(messages):
        place = text.find(piece, place)
        if place < 0:
            return piece[:60]
        place += len(piece)
    return None


def check_loss(tokenizer, ids, under_loss, prompt, step, where):
    """Checks that `ids` hold the whole row, and that the loss is on its last step and on nothing else."""
    learnt = tokenizer.decode([token for token, counts in zip(ids, under_loss) if counts])
    lost = missing(tokenizer.decode(ids), [*prompt, step])
    require(lost is None, f"{where} was cut, and lacks {lost!r}")
    require(learnt.rstrip().endswith(tokenizer.eos_token), f"{where} was cut before its end")
    require(missing(learnt, [step]) is None, f"{where}: the step is not all under the loss: {learnt!r}")
    require(learnt.count("<tool_call>") == len(calls(step)), f"{where}: other calls are under the loss")
    for call in calls(step):
        require(json.dumps(call["arguments"], ensure_ascii=False) in learnt, f"{where}: a call changed: {learnt!r}")
    for foreign in [TOOL_OUTPUT, "<tool_response>", tokenizer.bos_token]:
        require(foreign not in learnt, f"{where}: {foreign} is under the loss")


def require_tool_use(examples, where):
    """Without a call to learn and an output to leave out, `check_loss` would prove nothing."""
    require(any(calls(step) for _, step in examples), f"{where} has no tool call to learn")
    require(any(TOOL_OUTPUT in json.dumps(prompt) for prompt, _ in examples), f"{where} has no tool output")
