"""Carries out a task with dnf 4's library. The arguments are two JSON files: the task, and the answer to write, or -.

dnf 4's command line tells what it would do only in prose. This runs with the Python that dnf itself runs with,
which may be as old as 3.6. dnf4.go has the fields of the task and the answer.
"""

import json
import sys
import traceback
from types import SimpleNamespace
from typing import Any

import dnf
import rpm
import session
from goal import Goal, RefusalError

LOCK_HELD = 200
# Go writes an empty list as null.
LISTS = ("packages", "groups", "files", "exclude", "enablerepo", "disablerepo", "enable_plugin", "disable_plugin")


class Complaints(dnf.callback.TransactionProgress):
    """Keeps what rpm and the packages' scripts say, which is the cause if the transaction fails."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []

    def error(self, message: Any) -> None:
        if message:
            self.lines.append(dnf.i18n.ucd(message).strip())

    scriptout = error


def describe(package: Any) -> "dict[str, str]":
    fields = {name: str(getattr(package, name)) for name in ("name", "epoch", "version", "release", "arch")}
    return {**fields, "repo": package.reponame}


def provided_names(package: Any) -> str:
    return " ".join(str(provided).split()[0] for provided in package.provides)


def verify_signature(base: Any, package: Any) -> None:
    # The public names of these two methods are missing from early releases of RHEL 8.
    verified, lacks_key = 0, 1
    verdict, reason = base._sig_check_pkg(package)
    if verdict == lacks_key:
        try:
            base._get_key_for_package(package)
            verdict = verified
        except (dnf.exceptions.Error, ValueError) as error:
            reason = f"{reason}: {error}"
    if verdict != verified:
        raise RefusalError(f"Failed to validate GPG signature for {package}: {reason}")


def in_database(root: str, packages: "list[Any]") -> "list[Any]":
    database = rpm.TransactionSet(root)
    found = []
    for package in packages:
        builds = [h.format("%{EPOCHNUM} %{VERSION} %{RELEASE} %{ARCH}") for h in database.dbMatch("name", package.name)]
        if f"{package.epoch} {package.version} {package.release} {package.arch}" in builds:
            found.append(package)
    database.closeDB()
    return found


def report(answer: Any, verb: str, added: "list[Any]", removed: "list[Any]") -> None:
    answer.results += [f"{verb}: {package}" for package in added] + [f"Removed: {package}" for package in removed]


def commit(base: Any, added: "list[Any]", removed: "list[Any]", answer: Any) -> None:
    """rpm goes on after one package has failed, and a plugin may fail after rpm, so the database says what happened."""
    complaints = Complaints()
    try:
        base.do_transaction(complaints)
    finally:
        arrived = in_database(base.conf.installroot, added)
        stayed = in_database(base.conf.installroot, removed)
        left = [package for package in removed if package not in stayed]
        report(answer, "Installed", arrived, left)
        answer.changed = bool(arrived or left)

    reinstalled = {str(package) for package in added}
    answer.failures += [f"{package} was not installed" for package in added if package not in arrived]
    answer.failures += [f"{package} was not removed" for package in stayed if str(package) not in reinstalled]
    if answer.failures:
        answer.failures += complaints.lines
    else:
        # A module's stream may be all that changed.
        answer.changed = True


def carry_out(base: Any, task: Any, answer: Any) -> None:
    added, removed = sorted(base.transaction.install_set), sorted(base.transaction.remove_set)
    if task.read_only:
        answer.added = [{**describe(package), "provides": provided_names(package)} for package in added]
        answer.removed = [describe(package) for package in removed]
    if not task.check:
        if base.conf.destdir:
            dnf.util.ensure_dir(base.conf.destdir)
        base.download_packages(added)
        if not task.disable_gpg_check:
            for package in added:
                verify_signature(base, package)
    if task.check or task.download_only:
        answer.changed = True
        report(answer, "Downloaded" if task.download_only else "Installed", added, removed)
    else:
        commit(base, added, removed, answer)


def ensure(base: Any, task: Any, answer: Any) -> None:
    goal = Goal(base, task)
    goal.build()
    if goal.failures:
        answer.failures = goal.failures
        return
    has_packages = base.resolve(allow_erasing=task.allowerasing or task.state == "absent")
    if has_packages or (goal.changes_modules() and not task.download_only):
        carry_out(base, task, answer)
    # The notes speak of what was asked as if it were done.
    if not answer.failures:
        answer.results = goal.notes + answer.results


def serve(task: Any, answer: Any) -> None:
    if task.read_only:
        session.forgo_own_files()
    with dnf.Base() as base:
        session.load(base, task)
        if task.list == "repos":
            answer.repositories = [repo.id for repo in base.repos.iter_enabled()]
        elif task.list:
            answer.packages = [describe(package) for package in session.listing(base, task.list)]
        else:
            ensure(base, task, answer)


def main() -> int:
    with open(sys.argv[1], encoding="utf-8") as file:
        fields = json.load(file)
    for name in LISTS:
        fields[name] = fields[name] or []
    answer = SimpleNamespace(changed=False, results=[], failures=[])
    try:
        serve(SimpleNamespace(**fields), answer)
    except dnf.exceptions.LockError as error:
        print(error, file=sys.stderr)
        return LOCK_HELD
    except dnf.exceptions.DepsolveError as error:
        answer.error = f"Depsolve Error occurred: {error}"
    except dnf.exceptions.DownloadError as error:
        answer.error = f"Failed to download packages: {error}"
    except (dnf.exceptions.Error, OSError, RefusalError) as error:
        answer.error = str(error) or repr(error)
    except Exception:
        # The answer is still written, since packages may have changed.
        answer.error = traceback.format_exc()
    with sys.stdout if sys.argv[2] == "-" else open(sys.argv[2], "w") as file:
        json.dump(vars(answer), file)
    return 0


sys.exit(main())
