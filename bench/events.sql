-- Made-up shop events of sixteen columns. They are the same on every run.
create macro roll(i, salt) as (hash(i * 32 + salt) >> 8)::bigint;
create macro pick(i, salt, options) as options[roll(i, salt) % len(options) + 1];
create macro events(since, until) as table select
  i as id,
  strftime(timestamp '2026-03-01' + to_milliseconds(i * 37), '%Y-%m-%dT%H:%M:%S.%gZ') as time,
  md5(i::text) as session,
  roll(i, 1) % 5000000 as user_id,
  pick(i, 2, ['view', 'view', 'view', 'click', 'cart', 'order']) as kind,
  pick(i, 3, ['US', 'US', 'DE', 'JP', 'BR', 'IN', 'FR', 'GB', 'KE', 'AU']) as country,
  pick(i, 4, ['Zürich', 'São Paulo', 'Tokyo', 'Austin', 'Nairobi', 'Pune', 'Lyon', 'Leeds']) as city,
  '/shop/' || pick(i, 5, ['books', 'tools', 'garden', 'games']) || '/' || roll(i, 6) % 100000 as path,
  pick(i, 7, ['curl/8.5.0', 'Mozilla/5.0 (X11; Linux x86_64) Firefox/128.0', 'Mozilla/5.0 (iPhone; CPU iPhone OS 18_1) Safari/604.1', 'okhttp/4.12']) as agent,
  roll(i, 8) % 100000 as cents,
  roll(i, 9) % 9 + 1 as quantity,
  (roll(i, 10) % 1000000) / 1000.0 as latency,
  roll(i, 11) % 3 = 0 as returning,
  case when roll(i, 12) % 4 = 0 then 'said "soon"' || chr(10) || 'call ' || roll(i, 13) % 1000 end as note,
  {'os': pick(i, 14, ['linux', 'ios', 'android']), 'width': roll(i, 15) % 2000} as device,
  [pick(i, 16, ['new', 'sale', 'gift']), pick(i, 17, ['web', 'app'])] as tags
from range(since, until) t(i);
