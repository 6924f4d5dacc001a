"""Library calls that work on the file named by their first argument, by language."""

from agentscore_core.model.vocabulary import Act

FILE_CALLS = {
    "python": {
        Act.READ: "read_csv read_json read_parquet read_excel loadtxt genfromtxt imread np.load torch.load "
        "load_workbook",
        Act.CREATE: "to_csv to_json to_parquet to_excel to_pickle savefig savetxt savez save imwrite imsave makedirs "
        "os.mkdir save_pretrained save_model",
        Act.EDIT: "os.chmod",
        Act.DELETE: "os.remove os.unlink os.rmdir rmtree",
        Act.MOVE: "os.rename os.replace shutil.move",
        Act.COPY: "shutil.copy shutil.copy2 copyfile copytree",
    },
    "javascript": {
        Act.READ: "readFileSync readFile readTextFile createReadStream",
        Act.CREATE: "writeFileSync writeFile writeTextFile createWriteStream mkdirSync fs.mkdir Bun.write",
        Act.EDIT: "appendFileSync appendFile",
        Act.DELETE: "unlinkSync rmSync rmdirSync fs.unlink fs.rm Deno.remove",
        Act.MOVE: "renameSync fs.rename",
        Act.COPY: "copyFileSync copyFile cpSync",
    },
    "ruby": {
        Act.READ: "File.read File.readlines",
        Act.CREATE: "File.write FileUtils.mkdir_p FileUtils.touch",
        Act.DELETE: "File.delete FileUtils.rm FileUtils.rm_f FileUtils.rm_r FileUtils.rm_rf",
        Act.MOVE: "File.rename FileUtils.mv",
        Act.COPY: "FileUtils.cp FileUtils.cp_r",
    },
    "perl": {Act.CREATE: "mkdir", Act.DELETE: "unlink rmtree", Act.MOVE: "rename"},
    "php": {
        Act.READ: "file_get_contents",
        Act.CREATE: "file_put_contents mkdir",
        Act.DELETE: "unlink",
        Act.MOVE: "rename",
    },
    "r": {Act.READ: "read.csv readRDS readLines", Act.CREATE: "ggsave png pdf", Act.DELETE: "file.remove unlink"},
}
# Calls whose file is their second argument.
SECOND_ARGUMENT = frozenset("torch.save joblib.dump urlretrieve write.csv saveRDS writeLines".split())
# Methods of Python's Path.
PATH_METHODS = {
    **dict.fromkeys("read_text read_bytes".split(), Act.READ),
    **dict.fromkeys("write_text write_bytes touch mkdir".split(), Act.CREATE),
    **dict.fromkeys("unlink rmdir".split(), Act.DELETE),
}
