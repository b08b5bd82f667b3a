// What `--help` says after the options.

const FILES = `
Files:
  Kubernetes manifests, what kubectl, helm template, sacct, sinfo -N or scontrol
  show nodes prints, slurm.conf, SWF job logs, the openb trace, JSON or YAML lists,
  or a table or .xlsx workbook with a column "id" and one for each resource:
`;

const STATUS = `
Tasks that do not fit are a result, with exit status 0. Bad input is status 2.`;

export const HELP = {
  program: `
Examples:
  taskfit place workers.csv tasks.csv      do these tasks fit?
  taskfit simulate workers.csv trace.csv   which policy suits them?
  taskfit plan types.csv tasks.csv         what should be bought?
  taskfit rebalance workers.csv running.csv --goal consolidate   what should move?

taskfit COMMAND --help describes a command and its files.`,

  place: `${FILES}
    workers.csv                          tasks.csv
    id,count,CPU,memory,GPU,labels       id,count,CPU,memory,GPU,selector
    gpu,2,64,512Gi,8 devices,zone=a      train,3,8,32Gi,0.5,zone=a

Examples:
  taskfit place workers.csv tasks.csv
  taskfit place workers.csv tasks.csv --optimize --csv > placed.csv
  kubectl get nodes,pods -A -o json | taskfit place - -
  helm template ./chart | taskfit place nodes.yaml -
${STATUS}`,

  simulate: `${FILES}
    workers.csv                 trace.csv
    id,count,CPU,memory         id,CPU,memory,arrival,duration
    node,4,16,64Gi              build,8,16Gi,90,15min

Examples:
  taskfit simulate workers.csv trace.csv --html report.html
  taskfit simulate workers.csv trace.csv --policy best-fit,least-loaded --json
  sacct -aP -o JobID,AllocTRES,Submit,Elapsed | taskfit simulate slurm.conf -
${STATUS}`,

  rebalance: `${FILES}
    workers.csv                 tasks.csv
    id,CPU,memory,labels        id,CPU,memory,worker
    a,16,64Gi,price=2           web,2,4Gi,a

Examples:
  taskfit rebalance workers.csv tasks.csv --goal consolidate --cost price
  kubectl get nodes,pods -A -o json | taskfit rebalance - - --goal drain --workers a
${STATUS}`,

  plan: `${FILES}
    types.csv                   tasks.csv
    id,CPU,memory,cost,max      id,count,CPU,memory
    large,64,256Gi,2.75,10      web,40,2,4Gi

Examples:
  taskfit plan types.csv tasks.csv
  kubectl get pods -A -o json | taskfit plan types.csv - --json
${STATUS}`,
};
