// Parts of Emscripten's file system, replaced.
addToLibrary({
  // Its own wakes the storage's thread 20 times a second, in case the page's thread is blocked. Ours never is.
  _wasmfs_thread_utils_heartbeat: (queue) => {},
  // Its listing of a folder uses this, and does not ask for it.
  _wasmfs_thread_utils_heartbeat__deps: ["$stringToUTF8OnStack"],

  // It reads a file through a Blob, which is slow, and leaves buffers behind: 170 MB of them for GPT-2. An access
  // handle fills our memory directly, but locks the file, so only weights get one, and only while they are read.
  $FileForReading: class {
    constructor(file, blob) {
      Object.assign(this, {file, blob, size: blob.size, access: null, timer: null});
    }

    async read(into, size, at) {
      // Outside Chromium the lock is not shared, so another tab may have it.
      if (this.file.name.endsWith(".safetensors"))
        this.access ??= this.file.createSyncAccessHandle({mode: "read-only"}).catch(() => null);
      const access = await this.access;
      clearTimeout(this.timer);
      if (this.access) this.timer = setTimeout(() => this.unlock(), 200);
      if (access) return access.read(HEAPU8.subarray(into, into + size), {at});
      const bytes = new Uint8Array(await this.blob.slice(at, at + size).arrayBuffer());
      HEAPU8.set(bytes, into);
      return bytes.length;
    }

    unlock() {
      this.access?.then((access) => access?.close());
      this.access = null;
    }
  },

  $finishWith__deps: ["$wasmfsOPFSProxyFinish"],
  $finishWith: async (call, result, promise) => {
    const value = await promise.catch(() => -29);  // EIO
    HEAP32[result / 4] = value;
    wasmfsOPFSProxyFinish(call);
  },

  _wasmfs_opfs_open_blob__deps: ["$FileForReading", "$finishWith", "$wasmfsOPFSBlobs", "$wasmfsOPFSFileHandles"],
  _wasmfs_opfs_open_blob: (call, fileId, result) => {
    const file = wasmfsOPFSFileHandles.get(fileId);
    finishWith(call, result, file.getFile().then((blob) => wasmfsOPFSBlobs.allocate(new FileForReading(file, blob))));
  },

  _wasmfs_opfs_read_blob__deps: ["$finishWith", "$wasmfsOPFSBlobs"],
  _wasmfs_opfs_read_blob: (call, id, into, size, at, result) => {
    finishWith(call, result, wasmfsOPFSBlobs.get(id).read(into, size, at));
  },

  _wasmfs_opfs_close_blob: (id) => {
    wasmfsOPFSBlobs.get(id).unlock();
    wasmfsOPFSBlobs.free(id);
  },
});
