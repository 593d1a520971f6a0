//! The estimate of lengths, against what real tokenizers counted.

use dsh_local_feedback::dataset::tokens::estimate;

/// Each text with its tokens in SmolLM2, DeepSeek V4, Qwen and Llama 3.
const COUNTED: &[(&str, [usize; 4])] = &[
    (
        "The server starts, but every request to the orders page times out after thirty seconds. I suspect that the connection pool is exhausted, because nobody returns a connection when a query fails.",
        [36, 36, 36, 36],
    ),
    (
        "服务启动以后一直连不上数据库，日志里只有一句超时。把地址改成本机之后连接恢复正常，但是订单页面仍然很慢。",
        [87, 31, 33, 36],
    ),
    (
        "export async function loadOrders(db, { userId, limit = 20 }) {\n  const rows = await db.query('SELECT * FROM orders WHERE user_id = $1', [userId])\n  return rows.slice(0, limit).map((row) => ({ ...row, total: row.cents / 100 }))\n}\n",
        [80, 67, 69, 66],
    ),
    (
        "-rw-r--r-- 1 ann staff  18432 Mar  9 14:07 orders.sqlite3\ncommit 9fceb02d0ae598e95dc970b74767f19372d61af8\n",
        [71, 51, 69, 51],
    ),
    ("Готово ✅ 完了しました 🎉 café", [22, 11, 13, 12]),
];

#[test]
fn the_estimate_is_above_every_tokenizer_and_not_far_above_the_most_wasteful() {
    for (text, counts) in COUNTED {
        let (estimated, most) = (estimate(text), counts.iter().max().unwrap());
        assert!((*most..most * 2).contains(&estimated), "{estimated} against {counts:?} for {text}");
    }
}
