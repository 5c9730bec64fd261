#!/bin/sh
# Runs a command beside a two-node Slurm from Debian's slurm-wlm and munge, then prints the jobs that ran.
# Needs root. The cluster lives in its own network, mount and process namespaces, and ends with the command.
set -eu
if [ "${INSIDE_LOCAL_SLURM:-}" != yes ]; then
    INSIDE_LOCAL_SLURM=yes exec unshare --net --mount --pid --mount-proc --kill-child "$0" "$@"
fi
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # name lookups fail if 127.0.0.1 is the only address
mount -t tmpfs -o mode=755 none /run
# Snakemake's plugin strips SLURM_CONF from the environment, so the usual place must hold the configuration.
mount -t tmpfs none /etc/slurm
mkdir -p /run/munge /run/slurm/state /run/slurm/node1 /run/slurm/node2
cat > /etc/slurm/slurm.conf <<END
ClusterName=local
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
StateSaveLocation=/run/slurm/state
SlurmdSpoolDir=/run/slurm/%n
SlurmdPidFile=/run/slurm/%n.pid
SlurmdLogFile=/run/slurm/%n.log
SlurmctldLogFile=/run/slurm/controller.log
JobCompType=jobcomp/filetxt
JobCompLoc=/run/slurm/jobs.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
NodeName=node1 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=17001 CPUs=2 RealMemory=8000
NodeName=node2 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=17002 CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES State=UP LLN=YES
END
mungekey --create --keyfile /run/munge/key
munged --force --key-file /run/munge/key --log-file /run/munge/log --seed-file /run/munge/seed
slurmctld
slurmd -N node1
slurmd -N node2
for _ in $(seq 30); do
    [ "$(sinfo --noheader --Node --states idle --responding | wc -l)" = 2 ] && break
    sleep 1
done
timeout 900 "$@" || { tail -n 20 /run/slurm/*.log >&2; exit 1; }
cat /run/slurm/jobs.log
