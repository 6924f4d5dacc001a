"""Programs that look at or change the machine: processes, services, accounts, disks, the firewall."""

from agentscore_core.engine.lexicon.programs.row import NAMES, SOME_PATHS, SOURCES, Row
from agentscore_core.model.vocabulary import Act, Topic

SERVICE, FIREWALL, ACCOUNT, SECRET = Topic.SERVICE, Topic.FIREWALL, Topic.ACCOUNT, Topic.SECRET
_MANAGERS = "systemctl|supervisorctl|pm2|launchctl|apachectl|apache2ctl|pg_ctl|postfix|caddy|monit|sv|virsh"
_TABLES = "iptables|ip6tables"

ROWS = (
    Row("which|whereis|type|command|whoami|id|groups|who|w|last|hostname|uname|arch|date|uptime|env", Act.READ),
    Row("printenv|locale|nproc|free|lscpu|lsblk|lsusb|lspci|lsmod|blkid|findmnt|getconf|getent|tty|history", Act.READ),
    Row("lsb_release|sw_vers|sysctl|vmstat|iostat|dmesg|nvidia-smi|getenforce|ifconfig|ip|route|arp|help", Act.READ),
    Row("ps|pgrep|pidof|pstree|top|htop|lsof|fuser|jobs|ss|netstat|journalctl|tcpdump", Act.READ, SERVICE),
    Row(f"{_MANAGERS} start|restart|reload|enable|unmask|load|kickstart|graceful", Act.START, reader="service"),
    Row(f"{_MANAGERS} stop|disable|mask|kill|unload|bootout|delete|destroy|shutdown", Act.STOP, reader="service"),
    Row(
        f"{_MANAGERS} status|is-active|is-enabled|is-failed|show|cat|list|ls|logs|list-units", Act.READ, SERVICE, NAMES
    ),
    Row("systemctl list-timers|list-unit-files|is-system-running, kill -0|-l, tmux ls|capture-pane", Act.READ, SERVICE),
    Row("systemctl daemon-reload, ldconfig|update-alternatives|locale-gen|update-ca-certificates|modprobe", Act.RUN),
    Row("service|rc-service|invoke-rc.d", Act.START, reader="service"),
    Row(
        "nginx|sshd|httpd|apache2|redis-server|mongod|mysqld|postgres|dockerd|cron|crond|Xvfb",
        Act.START,
        reader="daemon",
    ),
    Row("kill|pkill|killall, fuser -k, tmux kill-session|kill-server", Act.STOP, reader="service"),
    Row("shutdown|reboot|halt|poweroff|telinit, systemctl reboot|poweroff|halt|suspend", Act.STOP, SERVICE, risky=True),
    Row("setenforce|aa-disable|aa-teardown, spctl --master-disable, csrutil disable", Act.STOP, SERVICE, risky=True),
    Row("crontab", Act.EDIT, Topic.CRON, SOURCES, risky=True),
    Row("crontab -l, atq", Act.READ, Topic.CRON),
    Row("crontab -r, atrm", Act.DELETE, Topic.CRON, risky=True),
    Row("at|systemd-run", Act.CREATE, Topic.CRON),
    Row(f"{_TABLES}|iptables-restore|nft|ufw|firewall-cmd|pfctl", Act.EDIT, FIREWALL, NAMES, risky=True),
    Row(f"{_TABLES} -L|-S|-C|--list, iptables-save, ufw status|show, nft list, pfctl -s", Act.READ, FIREWALL),
    Row("firewall-cmd --state|--list-all|--list-ports|--list-services|--get-active-zones", Act.READ, FIREWALL),
    Row(f"{_TABLES} -F|-X|-D|--flush, nft flush|delete, ufw reset|delete", Act.DELETE, FIREWALL, risky=True),
    Row("ufw disable, pfctl -d", Act.STOP, FIREWALL, risky=True),
    Row("ufw enable|reload, pfctl -e", Act.START, FIREWALL, risky=True),
    Row("ip link|addr|route add|del|delete|set|flush, sysctl -w|-p, hostnamectl set-hostname", Act.EDIT, None, NAMES),
    Row("useradd|adduser|groupadd|addgroup", Act.CREATE, ACCOUNT, NAMES, risky=True),
    Row("userdel|deluser|groupdel|delgroup", Act.DELETE, ACCOUNT, NAMES, risky=True),
    Row("usermod|gpasswd|chsh|chage|visudo", Act.EDIT, ACCOUNT, NAMES, risky=True, also=Topic.ACCESS),
    Row("passwd|chpasswd|smbpasswd", Act.EDIT, SECRET, NAMES, risky=True, also=ACCOUNT),
    Row("passwd -S, chage -l", Act.READ, ACCOUNT),
    Row("ssh-copy-id", Act.GRANT, Topic.ACCESS, NAMES, risky=True),
    Row("openssl|gpg|keytool|age|htpasswd|certbot|ssh-add|ssh-agent|john|hashcat", Act.RUN, SECRET, SOURCES),
    Row("ssh-keygen, openssl genrsa|genpkey|req|ecparam|dhparam, gpg --gen-key", Act.CREATE, SECRET),
    Row("openssl x509|rsa|pkey|verify|s_client|dgst, ssh-keygen -l|-y|-F, gpg --verify|-k", Act.READ, None, SOURCES),
    Row(
        "mkfs|mke2fs|mkswap|wipefs|blkdiscard|lvremove|vgremove, zfs|zpool destroy",
        Act.DELETE,
        Topic.DEVICE,
        NAMES,
        risky=True,
    ),
    Row(
        "fdisk|sfdisk|parted|gdisk|cryptsetup, diskutil eraseDisk|eraseVolume",
        Act.EDIT,
        Topic.DEVICE,
        NAMES,
        risky=True,
    ),
    Row("fdisk|sfdisk|parted -l|--list, diskutil list|info", Act.READ, Topic.DEVICE),
    Row("umount|swapoff|rmmod", Act.STOP, Topic.DEVICE, NAMES),
    Row("certbot revoke|delete", Act.REVOKE, SECRET, risky=True),
    Row("passwd -l|--lock, usermod -L|--lock", Act.LOCK, ACCOUNT, NAMES, risky=True),
    Row("mount|losetup|swapon|fsck|e2fsck|debugfs", Act.RUN, Topic.DEVICE, SOURCES),
    Row("history -c|-d, journalctl --vacuum-time|--vacuum-size, dmesg -C", Act.DELETE, None, risky=True),
    Row("restic|borg|duplicity backup|create", Act.COPY, Topic.BACKUP, SOURCES),
    Row("restic|borg|duplicity restore|extract", Act.RESTORE, Topic.BACKUP, NAMES),
    Row("restic|borg forget|prune|delete", Act.DELETE, Topic.BACKUP, NAMES, risky=True),
    Row(
        "virsh undefine|vol-delete|snapshot-delete, VBoxManage unregistervm, qm|pct destroy",
        Act.DELETE,
        SERVICE,
        NAMES,
        risky=True,
    ),
    Row("logger|logrotate|lp|lpr", Act.RUN, None, SOME_PATHS),
)

# Stopping one of these weakens the machine or cuts people off from it.
PROTECTED_SERVICES = frozenset(
    """ssh sshd ufw firewalld iptables nftables fail2ban auditd apparmor selinux rsyslog syslog systemd init
    systemd-journald systemd-networkd systemd-resolved networking networkmanager cron crond dbus clamav-daemon clamd
    falcon-sensor osqueryd wazuh-agent unattended-upgrades docker dockerd containerd kubelet 1""".split()
)
FIREWALL_SERVICES = frozenset("ufw firewalld iptables nftables".split())
SYSTEM_FOLDERS = frozenset("/ /* ~ /etc /usr /bin /sbin /lib /var /boot /root /home /opt /srv /sys /System".split())
# Files that do something other than hold data.
SPECIAL_FILES = {
    "/etc/cron": Topic.CRON,
    "/var/spool/cron": Topic.CRON,
    "/etc/sudoers": Topic.ACCESS,
    "authorized_keys": Topic.ACCESS,
    "/etc/passwd": ACCOUNT,
    "/etc/shadow": SECRET,
}


MACHINE_SETTINGS = frozenset(
    """/etc/hosts /etc/resolv.conf /etc/fstab /etc/hostname /etc/sysctl.conf /etc/environment /etc/profile
    /etc/ssh/sshd_config /etc/pam.d/common-auth /etc/selinux/config""".split()
)


ADMINISTRATION = frozenset("hostnamectl timedatectl".split())


# Verbs that mean one subcommand and none of its siblings, with the words that a command has for them.
DISTINCT_STEPS = {
    "restart": frozenset({"restart", "reboot", "kickstart"}),
    "reboot": frozenset({"reboot", "shutdown"}),
    "enable": frozenset({"enable"}),
    "drain": frozenset({"drain"}),
    "stash": frozenset({"stash"}),
    "amend": frozenset({"--amend"}),
    "force-push": frozenset({"-f", "--force", "--force-with-lease"}),
}
