"""Loads dnf's configuration, plugins and repositories as a task asks."""

import os
from typing import Any

import dnf


def forgo_own_files() -> None:
    """For a user other than root, dnf would make a cache, a log and locks of its own in /var/tmp."""
    dnf.yum.misc.getCacheDir = lambda: dnf.const.SYSTEM_CACHEDIR
    dnf.const.LOG_HAWKEY = os.devnull
    dnf.lock.ProcessLock.__enter__ = lambda *_: None
    dnf.lock.ProcessLock.__exit__ = lambda *_: None


def load(base: Any, task: Any) -> None:
    configure(base.conf, task)
    if not task.read_only:
        base.setup_loggers()
        base.init_plugins(task.disable_plugin, task.enable_plugin)
    base.pre_configure_plugins()
    base.read_all_repos()

    # Unlike dnf's command line, a task may name repositories that this host lacks.
    for pattern in task.disablerepo:
        base.repos.get_matching(pattern).disable()
    for pattern in task.enablerepo:
        base.repos.get_matching(pattern).enable()
    base.configure_plugins()

    for repo in base.repos.iter_enabled():
        if task.disable_gpg_check:
            repo.gpgcheck = repo.repo_gpgcheck = False
        if task.read_only:
            # Checking a signature makes temporary folders, and a repository that is passed over hides packages.
            repo.repo_gpgcheck = repo.skip_if_unavailable = False
        elif task.update_cache:
            repo._repo.expire()
        if base.conf.destdir:
            repo.pkgdir = base.conf.destdir
    base.fill_sack(load_system_repo="auto")

    advisories = [kind for kind in ("security", "bugfix") if getattr(task, kind)]
    if advisories:
        base.add_security_filters("eq", types=advisories)


def configure(conf: Any, task: Any) -> None:
    conf.config_file_path = task.conf_file or conf.config_file_path
    conf.read()

    # These beat dnf.conf even where the task leaves them at their defaults.
    settings = {
        "assumeyes": True,
        "clean_requirements_on_remove": task.autoremove,
        "debuglevel": 0,
        "exit_on_lock": True,
        "gpgcheck": not task.disable_gpg_check,
        "install_weak_deps": task.install_weak_deps,
        "installroot": task.installroot,
        "localpkg_gpgcheck": not task.disable_gpg_check,
        "sslverify": task.sslverify,
    }
    if task.best is not None:
        settings["best"] = task.best
    if task.skip_broken:
        settings["strict"] = False
    if task.cacheonly or task.read_only:
        settings["cacheonly"] = True
    if task.download_only:
        settings["downloadonly"] = True
    if task.download_only and task.download_dir:
        settings["destdir"] = task.download_dir
    if task.exclude:
        settings["excludepkgs"] = [*conf.excludepkgs, *task.exclude]
    if task.disable_excludes:
        settings["disable_excludes"] = [*conf.disable_excludes, task.disable_excludes]
    # From 4.19 on, dnf loads the lists of files only if it is told to.
    if hasattr(conf, "optional_metadata_types") and any("/" in spec for spec in task.packages):
        settings["optional_metadata_types"] = [*conf.optional_metadata_types, "filelists"]
    for name, value in settings.items():
        setattr(conf, name, value)

    conf.substitutions.update_from_etc(conf.installroot, varsdir=conf.varsdir)
    conf.releasever = task.releasever or conf.releasever or ""
    for folder in ("cachedir", "logdir", "persistdir"):
        conf.prepend_installroot(folder)


def listing(base: Any, what: str) -> "list[Any]":
    """The packages that the parameter `list` selects."""
    everything = base.sack.query()
    selections = {"installed": everything.installed, "available": everything.available, "upgrades": everything.upgrades}
    if what in selections:
        return list(selections[what]())
    return list(dnf.subject.Subject(what).get_best_query(base.sack))
