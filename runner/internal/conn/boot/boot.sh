# Starts the agent from the cache, and has it delivered first if it is not there.
# The caller sets h_token, h_build, h_name, h_self and h_fresh, defines h_exec, and gives the folders as arguments.
#
# These lines are joined into one that must pass through any login shell. So each ends as a whole
# command does, and there is no single quote, backslash or exclamation mark.
h_start=${PWD};
if [ -x "${h_self}" ]; then h_exec "${h_self}"; fi;
read -r h_arch 2>/dev/null </proc/sys/kernel/arch || h_arch=$(uname -m);
h_file=hoist-agent-${h_build}-${h_arch};

# Once the shell is inside a folder that it owns, no change to a parent can make it run another user's file.
h_enter() { cd -P "${1}/${h_name}" 2>/dev/null && [ -O . ] && [ "${PWD##*/}" = "${h_name}" ]; };
h_ours() { [ "${1}" = "${HOME}" ] || return 0; [ -O "${1}" ]; };
h_say() { echo "${h_token} ${*}"; };
h_cached() { [ -h "${h_file}" ] && return 1; [ -z "${h_fresh}" ] && [ -O "${h_file}" ] && [ -x "${h_file}" ] && [ -s "${h_file}" ]; };
h_reuse() { h_say cached "${PWD}"; h_exec "./${h_file}"; };

for h_base; do
  if h_enter "${h_base}" && h_cached; then h_reuse; fi;
done;

h_receive() {
  while head -c "${h_length}" >>"${1}" || return 1; [ "${h_more}" = more ]; do
    h_say stored && read -r h_length h_more || return 1;
  done;
};
h_part=hoist-agent-${h_token};
h_form=plain;
if command -v gzip >/dev/null; then h_form=gzip; fi;
for h_base; do
  h_ours "${h_base}" || continue;
  h_why=$(umask 077; mkdir -p "${h_base}/${h_name}" 2>&1) || { h_say refused "${h_why}"; continue; };
  h_enter "${h_base}" || { h_say refused "${h_base}/${h_name}: it belongs to another user"; continue; };
  h_why=$(exec 2>&1; chmod 700 . && true >"${h_part}" && chmod 700 "${h_part}") || { h_say refused "${PWD}: ${h_why}"; continue; };
  [ -x "${h_part}" ] || { rm -f "${h_part}"; h_say refused "${PWD}: it is mounted noexec"; continue; };

  while h_say need "$(uname -s)" "${h_arch}" "${h_form}" "${PWD}"; read -r h_order h_size h_length h_more; [ "${h_order}" = look ]; do
    if h_cached; then rm -f "${h_part}"; h_reuse; fi;
  done;
  case ${h_order} in
    gzip) h_receive "${h_part}.gz" && gzip -dc <"${h_part}.gz" >"${h_part}";;
    plain) h_receive "${h_part}";;
    skip) rm -f "${h_part}"; continue;;
    *) false;;
  esac && [ $(wc -c <"${h_part}") -eq "${h_size}" ] && mv -f "${h_part}" "${h_file}";
  h_status=${?};
  rm -f "${h_part}" "${h_part}.gz";
  [ "${h_status}" = 0 ] || exit 1;
  find . -name "hoist-agent-*" -mtime +7 -exec rm -f {} + 2>/dev/null;
  h_exec "./${h_file}";
done;
h_say nowhere
