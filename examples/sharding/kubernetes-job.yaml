apiVersion: batch/v1
kind: Job
metadata:
  name: register-lake
spec:
  completionMode: Indexed
  completions: 100 # the same as TF_VAR_shard_count
  parallelism: 20
  backoffLimitPerIndex: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: shard
          image: registry.example.com/register-lake
          command: [terraform, -chdir=/config, apply, -input=false, -auto-approve]
          env:
            - name: TF_VAR_shard_index
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
            - name: TF_VAR_shard_count
              value: "100"
          resources:
            requests: { cpu: "2", memory: 2Gi, ephemeral-storage: 20Gi }
