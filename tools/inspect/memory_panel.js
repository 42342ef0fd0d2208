// Runs inside DevTools, and works its Memory panel for check_snapshot.py.

async function until(isReady) {
  for (;;) {
    const result = await isReady();
    if (result) return result;
    await new Promise(resolve => setTimeout(resolve, 50));
  }
}

// The input behind the panel's "Load profile" button.
async function fileInput() {
  const UI = await import('./ui/legacy/legacy.js');
  await until(() => document.querySelector('.root-view'));
  const views = UI.ViewManager.ViewManager.instance();
  await views.showView('heap-profiler');
  globalThis.panel = await views.view('heap-profiler').widget();
  return panel.fileSelectorElement;
}

// The rows of the Summary view, once the file has loaded.
async function summary() {
  const profile = await until(() => panel.profileTypes.flatMap(type => type.getProfiles())[0]);
  await profile.loadPromise;
  globalThis.view = panel.showProfile(profile);
  await until(() => view.dataGrid.lastFilter);
  return view.dataGrid.topLevelNodes().map(row => [row.name, row.count, row.shallowSize]);
}

// Selects the first object of a type, so that its retainers show.
async function select(type) {
  const row = view.dataGrid.topLevelNodes().find(row => row.name === type);
  if (!row) throw new Error(`The snapshot has no ${type}`);
  const {items} = await row.createProvider().serializeItemsRange(0, 1);
  await view.selectLiveObject('Summary', String(items[0].id));
  await until(() => view.retainmentDataGrid.rootNode().children.length);
  // The retainers unfold one level at a time, and nothing says when they have finished.
  await new Promise(resolve => setTimeout(resolve, 2000));
}
