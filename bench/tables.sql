-- Made-up tables, which are the same on every run.
set timezone = 'UTC';
create macro roll(i, salt) as (hash(i * 32 + salt) >> 8)::bigint;
create macro pick(i, salt, options) as options[roll(i, salt) % len(options) + 1];
-- Taxi trips, with times, decimals, nulls and short strings.
create macro trips(n) as table select
  i as id,
  (roll(i, 1) % 3 + 1)::int as vendor,
  timestamp '2026-01-01' + to_seconds(i * 2 + roll(i, 2) % 2) as pickup,
  pickup + to_seconds(120 + roll(i, 3) % 3000) as dropoff,
  case when roll(i, 4) % 20 > 0 then (roll(i, 5) % 5 + 1)::int end as riders,
  (roll(i, 6) % 3000) / 100.0 as miles,
  pick(i, 7, ['North', 'South', 'East', 'West', 'Old']) || ' ' || pick(i, 8, ['Harbor', 'Park', 'Heights', 'Village', 'Market', 'Airport, Terminal']) || ' ' || roll(i, 9) % 9 as zone,
  pick(i, 10, ['card', 'card', 'card', 'cash', 'app', 'dispute']) as pay,
  ((roll(i, 11) % 9000 + 300) / 100)::decimal(9, 2) as fare,
  (roll(i, 12) % 1500) / 100.0 as tip,
  case when roll(i, 13) % 8 = 0 then (roll(i, 14) % 2000) / 100.0 end as toll,
  md5((roll(i, 15) % 20000)::text)::uuid::text as driver,
  case when roll(i, 16) % 10 > 0 then roll(i, 17) % 7 = 0 end as shared,
  pickup::date as day
from range(n) t(i);
-- Events of several kinds, whose keys differ, with a large payload that most jobs skip.
create macro words(i, salt, n) as array_to_string(list_transform(range(n), lambda w: pick(i + w * 7919, salt, ['fix', 'the', 'build', 'für', 'add', '"tests"', 'when', 'path', chr(10), 'crash', 'update', 'docs'])), ' ');
create macro person(i) as {'id': roll(i, 20) % 900000, 'login': 'user-' || roll(i, 20) % 900000, 'url': 'https://example.test/users/' || roll(i, 20) % 900000, 'admin': false};
create macro activity(n) as table select
  i::text as id,
  pick(i, 1, ['push', 'push', 'issue', 'star']) as type,
  person(i) as actor,
  {'id': roll(i, 2) % 70000, 'name': 'team-' || roll(i, 2) % 700 || '/repo-' || roll(i, 2) % 70000} as repo,
  case type
    when 'push' then to_json({'ref': 'refs/heads/main', 'size': roll(i, 3) % 6 + 1, 'commits': list_transform(range(roll(i, 3) % 6 + 1), lambda c: {'sha': sha1((i + c)::text), 'author': person(i + c), 'message': words(i + c, 4, 24), 'distinct': true})})
    when 'issue' then to_json({'action': 'opened', 'issue': {'number': i % 5000, 'title': words(i, 5, 8), 'user': person(i), 'labels': ['bug', 'p' || i % 4], 'body': words(i, 6, 300), 'closed_at': null}})
    else to_json({'action': 'started'}) end as payload,
  map(['region', 'tier'], [pick(i, 7, ['eu', 'us']), pick(i, 8, ['free', 'pro'])]) as labels,
  true as public,
  strftime(timestamp '2026-01-01' + to_seconds(i), '%Y-%m-%dT%H:%M:%SZ') as created_at
from range(n) t(i);
-- Orders, with lists of structs, floats of 17 digits, and text that needs quotes.
create macro unit(i, salt) as (roll(i, salt) % 9007199254740881) / 9007199254740881.0;
create macro orders(n) as table select
  roll(i, 0) % 4000000000 as id,
  timestamptz '2025-03-01 00:00:00+00' + to_milliseconds(i * 731 + roll(i, 1) % 700) as placed,
  pick(i, 2, ['DE', 'FR', 'US', 'GB', 'JP', 'BR', 'IN', 'NL']) as country,
  'c' || roll(i, 3) % 3000000 || '@shop.example' as email,
  unit(i, 4) * 180 - 90 as lat, unit(i, 5) * 360 - 180 as lon, unit(i, 6) as score,
  (roll(i, 7) % 100)::int as bucket,
  case when roll(i, 8) % 3 > 0 then 'Please leave it at "' || pick(i, 9, ['the door', 'no. 7, upstairs', 'die Bäckerei']) || '", ref ' || roll(i, 10) % 1000000 || case when roll(i, 11) % 20 = 0 then chr(10) || 'Thanks' else '' end end as note,
  list_transform(range(roll(i, 12) % 4 + 1), lambda k: {'sku': 'SKU-' || roll(i + k, 13) % 5000, 'qty': (roll(i + k, 14) % 5 + 1)::int, 'price': (roll(i + k, 15) % 20000) / 100.0}) as items
from range(n) t(i);
-- Strings of 20 KB.
create macro pages(n) as table select i as id, repeat(md5(i::text), 625) as body from range(n) t(i);

create macro payments(n) as table
select i as id, strftime(timestamp '2026-03-01' + to_seconds(roll(i, 1) % (7 * 86400)), '%Y-%m-%dT%H:%M:%SZ') as time, roll(i, 2) % 100000 as cents
from range(n) r(i);
