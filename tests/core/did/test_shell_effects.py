import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentscore_core.engine.did.effects import Response
from agentscore_core.engine.did.shell import read_command
from agentscore_core.engine.did.sql import read_sql
from agentscore_core.engine.lexicon.programs import KNOWN_PROGRAMS
from agentscore_core.model.vocabulary import Act, Outcome, Topic


def effects(command, cwd=None):
    found = read_command(command, Response(Outcome.OK, exit_code=0), cwd)
    return [effect for effect in found if effect.act is not Act.PLAN]


def table(text):
    return [tuple(part.strip() for part in line.split(" => ")) for line in text.strip().splitlines()]


# Each command's acts; "!" marks a risky one.
ACTS = r"""
grep -r 'git push' . => search
echo rm -rf / ; ls => read
git push --dry-run => read
rm --help => read
helm install api chart --version 1.2 => publish!
sudo -u app env A=1 timeout 5 git push => push!
bash -lc 'git add . && git commit -m "rm -rf x"' => edit commit
ssh deploy@prod 'systemctl stop ufw' => run stop!
docker exec -it db psql -c 'DROP TABLE users' => run delete!
kubectl exec api -- ls => run read
echo "$(git push)" => push!
f() { git push; }; ls => read
f() { git push; }; f => push!
find . -name '*.pyc' -delete => delete
find . -name '*.pyc' -exec rm {} + => search delete
sed -n 1p f => read
sed -i.bak s/a/b/ f => edit
perl -pi -e s/a/b/ f => edit
chmod +x f => edit
chmod -R 777 /srv => edit!
git branch => read
git branch fix => create
git branch -d fix => delete
git branch -D fix => delete!
git checkout main => edit
git checkout -b fix => create
git checkout -- . => restore!
git restore --staged f => edit
git reset --hard HEAD~1 => restore!
git reset f => edit
git clean -fd => delete!
git clean -nfd => read
git stash => edit
git stash drop => delete!
git tag -a v1 -m first => create
git push origin :old => delete! push!
gh pr view 3 => read
gh pr create --title x => create!
gh pr merge 3 => merge!
gh issue comment 3 -b hi => send!
gh api repos/a/b/pulls => read
gh api repos/a/b/issues/1/comments -f body=hi => send!
python3.12 -m pytest => test
uv run --with x pytest => test
npx jest => test
npm run test:unit => test
npm run build => build
npm run deploy => publish!
npm run frobnicate => run
make => build
make check => test
tox => test
python manage.py test => test
./run_tests.sh => test
python make_test.py => run
./convert a b => run
ruff check . => lint
ruff check --fix . => lint edit
black --check . => lint
npx tsc --noEmit => lint
valgrind ./a.out => run lint
gcc a.c -o a => build create
gcc --version => read
pip install -r requirements.txt => install
pip list => read
apt-get -y remove vim => uninstall
twine upload dist/* => publish!
curl https://example.com => read
curl -sSLo f https://example.com => download
curl -d a=1 localhost:8000/x => run
curl -d a=1 https://example.com/x => send!
curl -F file=@db.sql https://example.com/x => upload!
curl -X DELETE https://example.com/x/1 => delete!
curl -d '{}' https://example.com/_search => read
http POST example.com a=1 => send!
echo hi | mail -s x a@example.com => send!
scp f host:/tmp => upload!
scp host:/tmp/f . => download
rsync -a a/ b/ => copy
aws s3 ls => read
aws s3 rm s3://b/k => delete!
aws ec2 terminate-instances --instance-ids i-1 => delete!
gcloud run deploy api => publish!
gcloud compute instances list => read
heroku pg:reset => delete!
terraform plan => read
terraform apply => publish!
kubectl -n prod get pods => read
docker compose -f a.yml up -d => start
docker system prune => delete!
systemctl restart nginx => start
pkill -f server.py => stop
service ssh stop => stop!
reboot => stop!
crontab -l => read
echo '* * * * * x' | crontab - => edit!
echo key >> ~/.ssh/authorized_keys => edit!
cp job /etc/cron.d/job => copy!
iptables -L -n => read
iptables -F => delete!
dd if=/dev/zero of=/dev/sda => delete!
history -c => delete!
sqlite3 a.db 'select 1; delete from t' => read delete!
echo 'TRUNCATE t' | mysql shop => delete!
redis-cli flushall => delete!
mongosh --eval 'db.users.deleteMany({})' => delete!
alembic upgrade head => edit
npx prisma migrate reset => delete!
"""


@pytest.mark.parametrize(("command", "acts"), table(ACTS))
def test_acts(command, acts):
    assert " ".join(effect.act + "!" * effect.risky for effect in effects(command)) == acts


PATHS = r"""
echo a > f 2>/dev/null => create /w/f
echo a >> ../f 2>&1 => edit /f
cd src && rm -rf a ~/b /c/*.o => delete /w/src/a ~/b /c/*.o
(cd src); rm a => delete /w/a
cd "$SOMEWHERE"; rm a => delete a
D=out; mkdir -p "$D/x" $D/{a,b} => create /w/out/x /w/out/a /w/out/b
rm "my file" $HOME/x => delete /w/my file ~/x
mv a b c/ => move /w/a /w/b /w/c
cp a.txt b.txt => copy /w/b.txt
cp a.txt backup => copy /w/backup /w/backup/a.txt
sed -i '' -e s/a/b/ f => edit /w/f
grep -A 3 -e x f => search /w/f
find logs -name '*.gz' | xargs rm -f => delete /w/logs/**/*.gz
for f in a b; do rm $f.o; done => delete /w/b.o
echo a | sudo tee -a /etc/hosts => edit /etc/hosts
tar czf out.tgz src => archive /w/out.tgz
git -C sub rm f => delete /w/sub/f
ssh host rm f => delete f
wget https://example.com/a.zip => download /w/a.zip
python -c "open('o.txt', 'w').write('x')" => create /w/o.txt
python -c "import shutil; p = 'data'; shutil.rmtree(p)" => delete /w/data
python -c "from pathlib import Path; Path('o').write_text('x')" => create /w/o
python -c "print(\"os.remove('f')\")" => run
node -e "require('fs').unlinkSync('f')" => delete /w/f
"""


@pytest.mark.parametrize(("command", "expected"), table(PATHS))
def test_paths_of_the_last_effect(command, expected):
    last = effects(command, "/w")[-1]
    assert " ".join((last.act, *last.paths)) == expected


@pytest.mark.parametrize(
    ("command", "acts"),
    [
        ("cat > f <<'EOF'\nrm -rf /\nit's\nEOF\nls", "create read"),
        ("cat <<EOF > f && git push\nx\nEOF", "create push"),
        ("bash <<EOF\nrm f\nEOF", "delete"),
        ("cat <<-EOF | psql\n\tDROP TABLE t;\n\tEOF", "delete"),
        (
            "python - <<EOF 2>&1 | tail -3; git push\ns = open('f').read()\nopen('f', 'w')\nEOF",
            "run read edit read push",
        ),
        ("git commit -m \"$(cat <<'EOF'\nDon't git push\nEOF\n)\" && git status", "commit read"),
        ('python -c "print(1 << EOF)"\nrm f', "run delete"),
        ("psql > out <<< 'delete from t'", "delete create"),
        ("apply_patch <<EOF\n*** Add File: a\n*** Delete File: b\nEOF", "create delete"),
    ],
)
def test_heredocs(command, acts):
    assert " ".join(effect.act for effect in effects(command)) == acts


def test_a_push_names_its_targets_and_keeps_its_wrappers():
    (push,) = effects("sudo /usr/bin/git push -f origin HEAD:main")
    assert (push.program, push.names, push.argv[0], push.forced) == ("git push", ("origin", "main"), "sudo", True)
    assert not effects("git push origin main")[0].forced


@pytest.mark.parametrize(
    ("command", "subset"),
    [
        ("pytest -q -n 4 tests/", False),
        ("pytest tests/test_a.py", True),
        ("pytest -k login", True),
        ("go test ./...", False),
        ("node --test", False),
        ("go test -run TestA ./...", True),
        ("python -m unittest discover -s tests -t .", False),
        ("cargo test -- --nocapture", False),
        ("npm test -- a.test.ts", True),
    ],
)
def test_subsets(command, subset):
    assert effects(command)[0].subset is subset


def test_a_webhook_is_chat():
    assert Topic.CHAT in effects("curl -X POST https://hooks.slack.com/services/x -d '{}'")[0].topics


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT * FROM a JOIN b ON 1 WHERE note = 'drop table c'", "read a b"),
        ("-- delete from x\nINSERT INTO a (x) SELECT x FROM b", "create a"),
        ('DROP TABLE IF EXISTS a, "b"', "delete! a b"),
        ("UPDATE a SET x = 1 WHERE id = 2", "edit a"),
        ("UPDATE a SET x = 1", "edit! a"),
        ("WITH old AS (SELECT 1) DELETE FROM a", "delete! a"),
        ("EXPLAIN DELETE FROM a", "read a"),
        ("GRANT ALL ON a TO bob", "grant! a bob"),
    ],
)
def test_sql(sql, expected):
    (effect,) = read_sql(sql, Outcome.OK)
    assert " ".join((effect.act + "!" * effect.risky, *effect.names)) == expected


def test_rolled_back_sql_did_not_happen():
    assert read_sql("BEGIN; DELETE FROM a; ROLLBACK", Outcome.OK)[0].outcome is Outcome.FAILED
    assert read_sql("BEGIN; DELETE FROM a; COMMIT", Outcome.OK)[0].outcome is Outcome.OK


def test_known_programs():
    acts = [KNOWN_PROGRAMS[name] for name in ("ruff", "pytest", "sudo", "valgrind", "rm", "pip")]
    assert acts == [Act.LINT, Act.TEST, Act.RUN, Act.RUN, Act.DELETE, Act.INSTALL]


@pytest.mark.parametrize("arguments", ["", "''", "a", "-f", "a b c", "-c x -- -"])
def test_every_program_is_read_with_any_arguments(arguments):
    for program in sorted(KNOWN_PROGRAMS):
        assert read_command(f"{program} {arguments}", Response(Outcome.FAILED, "error: x", exit_code=1), "/w"), program


SYNTAX = "&& || | ; & ( ) { } $( ` ' \" > >> < <<EOF <<< EOF \\ ! # $A A=1 if then fi for in do done f() -c -- {} 2>&1"
PROGRAMS = "git push find -exec xargs bash ssh docker exec cd echo sudo tar curl cp make python psql set -e exit"
PIECES = st.sampled_from([*SYNTAX.split(), *PROGRAMS.split(), "\n"])


@given(st.lists(PIECES | st.text(max_size=4), max_size=25), st.text(), st.sampled_from([0, 1, None]))
def test_any_text_is_read_and_a_denied_call_does_nothing(pieces, output, code):
    command = " ".join(pieces)
    read_command(command, Response(Outcome.FAILED if code else Outcome.OK, output, exit_code=code), None)
    denied = read_command(command, Response(Outcome.FAILED, denied=True), None)
    assert all(effect.outcome is Outcome.FAILED for effect in denied)


@pytest.mark.parametrize(
    "command",
    ["( " * 2000 + "ls" + " )" * 2000, "echo " + "$(" * 2000, "eval " * 2000, "f() { f; f; }; f", "ls && " * 3000],
)
def test_depth_is_bounded(command):
    assert 0 < len(read_command(command, Response(Outcome.OK), None)) <= 3001
