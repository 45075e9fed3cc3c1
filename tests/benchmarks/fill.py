"""Fills Postgres directly with a busy month, which would take hours to play through the API."""

# Each conversation has two questions. Each answer took two model calls and one tool call.
# One in five went to staff, and one in ten made a change.
STATEMENTS = """
SET session_replication_role = replica; -- Checking foreign keys would take most of the time.

INSERT INTO orders_customer (id, name, email, phone, imported, import_digests)
SELECT 'past' || n, 'Customer ' || n, n || '@example.com', '', '', '[]' FROM generate_series({first}, {last}) n;

INSERT INTO orders_order (number, number_key, customer_id, status, currency, total, placed_at, imported,
    import_digests)
SELECT 'P' || n, 'p' || n, 'past' || n, 'delivered', 'CNY', 211, now(), '', '[]' FROM
    generate_series({first}, {last}) n;

INSERT INTO orders_line (order_id, sku, name, options, quantity)
SELECT id, '', 'Flask', '{{}}', 1 FROM orders_order WHERE number IN (SELECT 'P' ||
    generate_series({first}, {last}));

CREATE TEMPORARY TABLE new AS SELECT gen_random_uuid() AS id, n, now() - ({last} - n) * interval '30
    days' / ({last} - {first}) AS at
FROM generate_series({first}, {last}) n;

INSERT INTO support_bot_conversation (id, customer_id, title, language, mode, last_seq, created_at,
    updated_at, waiting_since,
    handoff_summary, needed_person, unread, seen_seq, rating, flagged)
SELECT id, 'past' || n, 'Where is P' || n, 'en', CASE WHEN mod(n, 500) = 0 THEN 'staff' ELSE 'assistant'
    END, 4, at, at,
    CASE WHEN mod(n, 500) = 0 THEN at END, '', mod(n, 5) = 0, 0, 0, '', false FROM new;

INSERT INTO support_bot_turn (conversation_id, seq, author, text, html, created_at, flag, rating, comment)
SELECT id, seq, CASE mod(seq, 2) WHEN 1 THEN 'customer' ELSE 'assistant' END, '我的订单到哪了 where is P' || n,
    '', at, '', '', ''
FROM new, generate_series(1, 4) seq;

INSERT INTO support_bot_handoff (conversation_id, reason, asked_at, was_closed)
SELECT id, 'assistant', at, false FROM new WHERE mod(n, 5) = 0;

INSERT INTO support_bot_proposal (id, conversation_id, tool, order_number, input, terms, status, outcome, expires_at)
SELECT gen_random_uuid(), id, 'cancel_order', 'P' || n, '{{}}', '{{"change": "cancel_order"}}', 'done', '', at
FROM new WHERE mod(n, 10) = 1;

INSERT INTO support_bot_run (conversation_id, first_seq, attempt, claims, model_index, failures,
    created_at, first_words_ms, finished_at)
SELECT id, seq, 1, 1, 0, 0, at, 900 + mod(n, 700), at FROM new, generate_series(1, 2) seq;

INSERT INTO support_bot_modelcall (conversation_id, seq, created_at, duration_ms, provider, model,
    stop_reason, error,
    input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost)
SELECT id, 1, at, 900, 'anthropic', 'claude-sonnet-5-6', 'end_turn', '', 200, 80, 3000, 0, 0.0015 FROM
    new, generate_series(1, 4);

INSERT INTO support_bot_toolcall (conversation_id, seq, created_at, duration_ms, call_id, tool, version,
    input, result, is_error)
SELECT id, 1, at, 8, '', 'get_order', 1, '', '', false FROM new, generate_series(1, 2);
"""


def fill(stack, conversations, *, already=0):
    stack.sql(STATEMENTS.format(first=already + 1, last=conversations))
    stack.sql("VACUUM ANALYZE")
