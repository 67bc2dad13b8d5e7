-- Made-up data, with the awkward names and values that real exports have.
begin;
create table beds (id integer primary key, name text);
insert into beds (name) values ('north'), ('south'), ('east');

create table sowings (id integer primary key, crop text, bed integer references beds (id), sown text, plants integer, tags text);
with recursive counter (i) as (select 1 union all select i + 1 from counter where i < 48)
insert into sowings (crop, bed, sown, plants, tags)
select case i % 4 when 0 then 'beans' when 1 then 'tomatoes' when 2 then 'leeks' else 'squash' end,
       case i when 7 then 9 else i % 3 + 1 end, -- Bed 9 has been dug up.
       date('2024-03-01', '+' || (i % 8) || ' days'), i * 7 % 40,
       case i % 2 when 0 then '["early", "sun"]' else '["late"]' end
from counter;
create virtual table sowings_fts using fts5 (crop, content = "sowings", content_rowid = id);
insert into sowings_fts (sowings_fts) values ('rebuild');
create view early_sowings as select crop, sown, tags from sowings where sown < '2024-03-05';

create table rainfall (day text, millimetres real);
insert into rainfall select date('2024-03-01', '+' || id || ' days'), id * 13 % 9 from sowings;

create table soil (sample integer primary key, n text, p text, k text);
create temporary table levels as select 0 as rank, 'low' as word union select 1, 'fair' union select 2, 'high';
insert into soil select null, n.word, p.word, 'fair' from levels as n, levels as p;

create table "seed packets" (id integer primary key, variety text, traits text);
insert into "seed packets" (variety, traits) values ('Cobra', '["climbing"]'), ('Sungold', '["sweet", "tall"]'), ('Musselburgh', '["hardy", "tall"]');
create view "this year's beans" as select sown, plants from sowings where crop = 'beans';
commit;
