"""Saves a tiny Qwen3 with random weights where the recipes' model name finds it, so that they run unchanged."""

from importlib.resources import files

from transformers import AutoTokenizer, Qwen3Config, Qwen3ForCausalLM, set_seed

from rows import follow

# It marks turns as Qwen does, and its small vocabulary is the hardest test of the estimated lengths.
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"

folder = follow("Loading")["MODEL"]
tokenizer = AutoTokenizer.from_pretrained(TOKENIZER, model_max_length=32768)
tokenizer.chat_template = (files("trl") / "chat_templates" / "qwen3.jinja").read_text("utf-8")
tokenizer.save_pretrained(folder)

set_seed(0)
sizes = dict(hidden_size=16, intermediate_size=32, head_dim=8, num_attention_heads=1, num_key_value_heads=1)
Qwen3ForCausalLM(Qwen3Config(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)).save_pretrained(folder)
