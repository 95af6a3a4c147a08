#!/usr/bin/env bash
# Runs deploy/batch.sbatch on a one-node Slurm of its own, and compares the outputs with those of one process.
# Usage, as root: check-slurm.sh [VOXCAST]    (default bin/voxcast)
# Needs Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
set -euo pipefail

# In these namespaces loopback is the only network, and no daemon outlives the script.
[ $$ = 1 ] || exec unshare --net --uts --pid --mount-proc --kill-child "$BASH" "$0" "$@"
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # the resolver gives Slurm no IPv4 address while 127.0.0.1 is the only one

root=$(cd "$(dirname "$0")/.." && pwd)
VOXCAST=$(realpath "${1:-$root/bin/voxcast}")
work=$(mktemp -d)
export VOXCAST SLURM_CONF=$work/slurm.conf
cd "$work"

finish() {
  local status=$?
  [ $status = 0 ] || tail -n 15 ./*.log >&2 || true
  # shellcheck disable=SC2046 # one word a daemon
  kill $(jobs -p) 2>/dev/null || true
  wait
  rm -rf "$work"
  exit $status
}
trap finish EXIT
trap 'exit 1' INT TERM

fail() {
  echo "FAIL: $*" >&2
  exit 1
}

await() {
  for _ in {1..120}; do
    "$@" 2>/dev/null && return
    sleep 0.5
  done
  fail "timed out on: $*"
}

node_is_idle() { [ "$(sinfo --noheader --format=%T)" = idle ]; }

start_slurm() {
  # The node claims more than the machine may have, so that the script's own requests are what is tried.
  cat >slurm.conf <<EOF
ClusterName=check
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$work/munge.socket
SlurmUser=root
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=16384
PartitionName=all Nodes=localhost Default=YES
EOF
  mkdir state spool
  chmod 755 . # munged wants its socket within everyone's reach
  mungekey --create --keyfile munge.key
  munged --foreground --socket "$work/munge.socket" --key-file "$work/munge.key" \
    --pid-file "$work/munged.pid" --seed-file "$work/munged.seed" &>munged.log &
  await test -S munge.socket
  slurmctld -D &>slurmctld.log &
  slurmd -D &>slurmd.log &
  await node_is_idle
  sinfo --version
  listening=$(ss -Hltn | awk '{ print $4 }')
  if grep -v '^127\.0\.0\.1:' <<<"$listening"; then fail "a daemon listens off loopback"; fi
}

job=(-- voxelize --size 0.5)

# submit FOLDER [SBATCH FLAG...]
submit() { timeout 300 sbatch --quiet --wait "${@:2}" "$root/deploy/batch.sbatch" frames --out "$1" "${job[@]}"; }

sums() { (cd "$1" && sha256sum ./*.npz); }

# check_array FOLDER TASKS [SBATCH FLAG...]
check_array() {
  submit "$1" "${@:3}" || fail "$1: a task failed"
  [ "$(sums "$1")" = "$(sums alone)" ] || fail "$1: the outputs are not those of one process"
  local reports=("$1"/*.jsonl)
  [ ${#reports[@]} = "$2" ] || fail "$1: ${#reports[@]} reports from $2 tasks"
  [ "$(cat "${reports[@]}" | grep -c '"input"')" = $frames ] || fail "$1: an input was not taken exactly once"
  echo "ok: $1, $frames frames in $2 tasks"
}

start_slurm
frames=40
mkdir frames
for i in $(seq $frames); do seq $((300 * i)) | paste - - - >"frames/$i.xyz"; done
"$VOXCAST" batch frames --out alone --device cpu "${job[@]}" >/dev/null

check_array as-shipped 8
check_array stepped 3 --array=10-21:5

rm stepped/1.npz
before=$(stat -c '%n %i %y' stepped/*.npz)
check_array stepped 3 --array=1-3
[ "$(stat -c '%n %i %y' stepped/*.npz | grep -v '^stepped/1\.npz')" = "$before" ] || fail "a second submission redid finished work"
echo "ok: a second submission made only the missing output"

if submit gaps --array=0,1,4; then fail "a list with gaps was accepted"; fi
[[ $(cat voxcast-*.log) = *'no known place'* && ! -e gaps ]] || fail "a list with gaps was not refused before any work"
echo "ok: a list with gaps is refused"
