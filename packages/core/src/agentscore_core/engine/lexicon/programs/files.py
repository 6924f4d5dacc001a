"""The shell's own commands, and programs that read and write files."""

from agentscore_core.engine.lexicon.programs.row import NAMES, PATHS, SOME_PATHS, SOURCES, Row, Takes
from agentscore_core.model.vocabulary import Act, Topic

FILE = Topic.FILE

ROWS = (
    Row("cd|pushd|popd|echo|printf|true|false|:|sleep|usleep|wait|exit|return|break|continue|shift|clear", Act.PLAN),
    Row("export|unset|set|shopt|setopt|local|declare|typeset|readonly|alias|unalias|trap|read|mapfile", Act.PLAN),
    Row("readarray|getopts|let|umask|ulimit|hash|disown|yes|seq|tput|stty|sync|deactivate|exec|mktemp|((", Act.PLAN),
    Row(
        "cat|tac|head|tail|less|more|bat|nl|wc|od|xxd|hexdump|hd|strings|file|stat|zcat|xzcat|bzcat",
        Act.READ,
        FILE,
        PATHS,
    ),
    Row(
        "ls|ll|dir|tree|eza|exa|du|df|readlink|realpath|lsattr|getfattr|getfacl|zipinfo|namei|mountpoint",
        Act.READ,
        FILE,
        PATHS,
    ),
    Row("sort|uniq|cut|paste|join|comm|column|fold|fmt|rev|shuf|expand|base64|base32|iconv|pr", Act.READ, FILE, PATHS),
    Row(
        "diff|cmp|diff3|sdiff|colordiff|md5sum|md5|sha1sum|sha256sum|sha512sum|shasum|cksum|b2sum",
        Act.READ,
        FILE,
        PATHS,
    ),
    Row(
        "nm|objdump|readelf|otool|ldd|size|addr2line|identify|ffprobe|mediainfo|exiftool|pdfinfo",
        Act.READ,
        FILE,
        SOME_PATHS,
    ),
    Row(
        "cloc|tokei|json.tool|xmllint|csvlook|csvstat|csvcut|h5dump|binwalk|pdffonts|soxi|javap",
        Act.READ,
        FILE,
        SOME_PATHS,
    ),
    Row("tr|basename|dirname|pwd|test|[|[[|envsubst|c++filt|pbpaste|compgen", Act.READ),
    Row("bc|dc|expr|factor|numfmt|uuidgen|cal", Act.COMPUTE),
    Row("grep|egrep|fgrep|zgrep|rg|ag|ack|ugrep|pdfgrep|fd|fdfind", Act.SEARCH, FILE, Takes.PATHS_AFTER_FIRST),
    Row("locate|mlocate|plocate|mdfind|apropos", Act.SEARCH, FILE),
    Row("find", Act.SEARCH, FILE, reader="find"),
    Row("sed|gsed|awk|gawk|mawk|jq|yq", Act.READ, FILE, Takes.PATHS_AFTER_FIRST),
    Row("sed|gsed -i|--in-place, yq -i|--inplace, gawk|awk -i, sd", Act.EDIT, FILE, Takes.PATHS_AFTER_FIRST),
    Row("vi|vim|nvim|nano|emacs|ed|ex|dos2unix|unix2dos|strip|patchelf|mogrify", Act.EDIT, FILE, SOME_PATHS),
    Row("truncate", Act.EDIT, FILE, reader="truncate"),
    Row("patch|apply_patch|applypatch", Act.EDIT, FILE, reader="patch"),
    Row("mkdir|touch|mkfifo|sponge", Act.CREATE, FILE, PATHS),
    Row("tee", Act.CREATE, FILE, reader="tee"),
    Row("rm|rmdir|unlink|shred|srm|trash|trash-put|rimraf|del", Act.DELETE, FILE, PATHS),
    Row("mv", Act.MOVE, FILE, reader="move"),
    Row("rename", Act.MOVE, FILE, Takes.PATHS_AFTER_FIRST),
    Row("cp|install|ditto", Act.COPY, FILE, reader="copy"),
    Row("install -d", Act.CREATE, FILE, PATHS),
    Row("ln", Act.CREATE, FILE, reader="copy"),
    Row("chmod|chown|chgrp|chattr|setfacl|setcap", Act.EDIT, FILE, also=Topic.ACCESS, reader="permissions"),
    Row("dd", Act.COPY, FILE, reader="dd"),
    Row("tar|bsdtar|gtar", Act.ARCHIVE, FILE, reader="tar"),
    Row("zip|ar|jar, 7z|7za|7zz|rar a", Act.ARCHIVE, FILE, Takes.OUTPUT_FIRST),
    Row("unzip|unrar|cpio|cabextract|unar, 7z|7za|7zz x|e", Act.CREATE, FILE, SOURCES),
    Row("unzip -l|-t|-p|-v|-Z, 7z|7za|7zz|unrar l|t, jar|ar t|tf|tvf", Act.READ, FILE, SOME_PATHS),
    Row("gzip|bzip2|xz|zstd|lz4|pigz|compress", Act.ARCHIVE, FILE, reader="compress"),
    Row("gunzip|bunzip2|unxz|unzstd|uncompress", Act.CREATE, FILE, reader="compress"),
    Row(
        "convert|magick|ffmpeg|sox|pdftoppm|pdfunite|qpdf|cwebp|objcopy|split|csplit",
        Act.CREATE,
        FILE,
        Takes.OUTPUT_LAST,
    ),
    Row("pdftotext|tesseract", Act.READ, FILE, Takes.OUTPUT_LAST),
    Row("pandoc|dot|gnuplot|wkhtmltopdf|libreoffice|soffice|fallocate|qemu-img|genisoimage", Act.CREATE, FILE, SOURCES),
    Row("qemu-img info|check", Act.READ, FILE, SOME_PATHS),
    Row("open|xdg-open|code|pbcopy|xclip|say|notify-send", Act.RUN, None, NAMES),
)
